#pragma once

#include <cstdint>
#include <string>

#include "io/experiment_reader.hpp"

namespace mscsim {

/// Told from the keys at a file's top. Whatever is none of the others is taken for a graph, ours or foreign.
enum class FileKind : std::uint8_t { experiment, platform, workload, graph, sweep };

struct InputFile {
  FileKind kind = FileKind::experiment;
  /// Those that the file gives. A graph is one application, a workload's arrivals are drawn for an hour, and a platform
  /// that leaves its capacity to the experiment has 0. A sweep gives none: `read_sweep` reads it.
  Experiment parts;
};

/// Reads and validates a file of any kind, in one pass, so it may be a pipe. Pins are checked only where there is a
/// platform. Throws InputError.
InputFile read_input_file(const std::string& path, const Overrides& overrides, const ReadContext& context);

}  // namespace mscsim
