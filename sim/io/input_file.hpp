#pragma once

#include <cstdint>
#include <string>

#include "io/experiment_reader.hpp"

namespace mscsim {

enum class FileKind : std::uint8_t { experiment, platform, workload, graph, sweep };

struct InputFile {
  FileKind kind = FileKind::experiment;
  Experiment parts;  ///< Empty for a sweep, which `read_sweep` reads.
};

/// `kind_of_file` and `read_input_file` in one pass over the file, which may be a pipe. Throws InputError.
InputFile read_any_file(const std::string& path, const Overrides& overrides, const ReadContext& context);

/// Throws the InputError for a sweep where another kind of file is wanted.
[[noreturn]] void refuse_sweep(const std::string& path);

/// Told from the keys at its top. Whatever is none of the others is taken for a graph, ours or foreign.
FileKind kind_of_file(const std::string& path);

/// Reads and validates a file of any kind but a sweep, into the parts of an Experiment that it gives: a graph is one
/// application, and a workload's arrivals are drawn for an hour. Pins are checked only where there is a platform.
/// A platform that leaves its capacity to the experiment has a capacity of 0.
Experiment read_input_file(const std::string& path, FileKind kind, const Overrides& overrides,
                           const ReadContext& context);

}  // namespace mscsim
