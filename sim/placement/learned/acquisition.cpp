#include "placement/learned/acquisition.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mscsim {
namespace {

double improvement_probability(const Posterior& belief, double lowest) {
  if (belief.deviation <= 0) return belief.mean < lowest ? 1 : 0;
  return std::erfc((belief.mean - lowest) / belief.deviation / std::numbers::sqrt2) / 2;
}

}  // namespace

double expected_improvement(const Posterior& belief, double lowest) {
  const double gain = lowest - belief.mean;
  if (belief.deviation <= 0) return std::max(0.0, gain);
  const double z = gain / belief.deviation;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return std::max(0.0, gain * improvement_probability(belief, lowest) + belief.deviation * density);
}

Registry<Acquisition>& acquisition_functions() {
  static Registry<Acquisition> registry(
      "acquisition function",
      {{"expected-improvement", "The expected gain over the cheapest configuration so far", expected_improvement},
       {"improvement-probability", "The chance of beating the cheapest so far", improvement_probability},
       {"confidence-bound", "The lowest mean less two deviations",
        [](const Posterior& belief, double) { return 2 * belief.deviation - belief.mean; }},
       {"uncertainty", "Wherever the model knows least",
        [](const Posterior& belief, double) { return belief.deviation; }},
       {"random", "Uniform sampling", [](const Posterior&, double) { return 0.0; }}});
  return registry;
}

}  // namespace mscsim
