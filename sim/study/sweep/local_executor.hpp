#pragma once

#include <functional>

#include "study/sweep/store.hpp"

namespace mscsim {

struct SweepObserver {
  /// Gets the share of the work that is done, now and then.
  std::function<void(double)> on_progress = [](double) {};
};

/// Makes the runs that these trials lack, `jobs` at a time, each in a process of its own. A run that fails is recorded
/// and ends only its own trial. Returns false if it was interrupted.
bool run_trials_here(RunStore& store, const std::vector<int>& trials, int jobs, const SweepObserver& observer);

}  // namespace mscsim
