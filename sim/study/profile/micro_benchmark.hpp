#pragma once

#include <vector>

#include "model/experiment.hpp"
#include "study/profile/performance_model.hpp"

namespace mscsim {

struct BenchmarkGrid {
  int rates = 8;  ///< From a quarter of an operator's highest rate to four times it, in equal ratios.
  int max_parallelism = 8;
};

/// Each benchmark simulates this long from an empty queue, in seconds.
inline constexpr double benchmark_seconds = 60;

/// Every benchmark that could be run: each distinct operator that has a cost, on each site and engine that can run it.
/// The configurations point into the experiment.
std::vector<Configuration> possible_benchmarks(const Experiment& experiment, const BenchmarkGrid& grid);

/// Simulates one in a child process, under the experiment's `truth`, and measures it with that much noise.
Observation run_benchmark(const Experiment& experiment, const Configuration& configuration);

}  // namespace mscsim
