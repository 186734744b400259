#pragma once

#include <cstdint>
#include <string>

#include "io/experiment_reader.hpp"

namespace mscsim {

enum class FileKind : std::uint8_t { experiment, platform, workload, graph, sweep };

/// Told from the keys at its top. Whatever is none of the others is taken for a graph, ours or foreign.
FileKind kind_of_file(const std::string& path);

/// Reads and validates a file of any kind but a sweep, into the parts of an Experiment that it gives: a graph is one
/// application, and a workload's arrivals are drawn for an hour. Pins are checked only where there is a platform.
Experiment read_input_file(const std::string& path, FileKind kind, const Overrides& overrides,
                           const ReadContext& context);

}  // namespace mscsim
