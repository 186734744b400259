#pragma once

#include "cli/terminal.hpp"
#include "study/load.hpp"

namespace mscsim {

/// Reads the experiment that a command names, with its --set and --seed, and prints the reader's warnings.
inline Experiment load_and_warn(const std::string& path, const std::vector<std::string>& settings,
                                std::optional<std::int64_t> seed) {
  if (seed.value_or(0) < 0) throw InputError("--seed is negative; give a whole number from 0");
  Experiment experiment = load_experiment(path, {settings, seed});
  print_warnings(experiment.warnings);
  if (!experiment.controller.model.empty() && experiment.controller.estimator == "analytic") {
    print_warning("the analytic estimator ignores controller.model; set controller.estimator to gp");
  }
  return experiment;
}

}  // namespace mscsim
