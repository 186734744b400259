#pragma once

#include "io/experiment_reader.hpp"

namespace mscsim {

/// The registered algorithms, and SimGrid's XML reader. Use it before this process simulates or starts a thread.
ReadContext read_context();

/// Reads an experiment with that context. Throws InputError.
Experiment load_experiment(const std::string& path, const Overrides& overrides = {});

}  // namespace mscsim
