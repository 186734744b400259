#include <algorithm>
#include <cmath>

#include "model/ids.hpp"
#include "model/numeric.hpp"
#include "placement/learned/gaussian_process.hpp"

namespace mscsim {
namespace {

constexpr int most_climbing_steps = 150;
/// A climb ends after this many steps that each gain less than `least_gain` in log likelihood.
constexpr int most_idle_steps = 8;
constexpr double least_gain = 1e-3;
constexpr double first_step = 0.5;
constexpr double step_growth = 1.2;

struct Range {
  double low = 0;
  double high = 0;
};

double& hyperparameter(Kernel& kernel, int index) {
  const int inputs = count_of(kernel.inputs);
  if (index < inputs) return kernel.inputs[index].length;
  return index == inputs ? kernel.signal : kernel.noise;
}

/// Resilient propagation on the logarithms: each steps along the sign of its derivative, faster while that holds.
/// It needs no line search and is untroubled by the likelihood's very unequal slopes.
std::pair<double, Kernel> climb(Kernel kernel, const std::vector<Range>& ranges,
                                const std::vector<TrainingPoint>& points) {
  const int count = count_of(ranges);
  std::vector<double> steps(count, first_step);
  std::vector<double> previous(count);
  std::pair best(-infinity, kernel);
  for (int iteration = 0, idle = 0; iteration < most_climbing_steps && idle < most_idle_steps; ++iteration) {
    for (int h = 0; h < count; ++h) {
      hyperparameter(kernel, h) = std::clamp(hyperparameter(kernel, h), ranges[h].low, ranges[h].high);
    }
    const GaussianProcess process(kernel, points);
    const double likelihood = process.log_marginal_likelihood();
    idle = likelihood > best.first + least_gain ? 0 : idle + 1;
    if (likelihood > best.first) best = {likelihood, kernel};
    const std::vector<double> gradient = process.likelihood_gradient();
    for (int h = 0; h < count; ++h) {
      const double agreement = gradient[h] * previous[h];
      if (agreement != 0) steps[h] = agreement > 0 ? std::min(1.0, steps[h] * step_growth) : steps[h] / 2;
      previous[h] = agreement < 0 ? 0 : gradient[h];
      if (previous[h] != 0) hyperparameter(kernel, h) *= std::exp(std::copysign(steps[h], gradient[h]));
    }
  }
  return best;
}

}  // namespace

Kernel tuned_kernel(const Kernel& start, const std::vector<TrainingPoint>& points, double least_signal) {
  if (points.size() < 3) return start;
  Kernel from_data = start;
  std::vector<Range> ranges;
  for (int d = 0; d < count_of(start.inputs); ++d) {
    const auto [low, high] = std::ranges::minmax_element(points, {}, [&](const TrainingPoint& p) { return p.x[d]; });
    const double gap = high->x[d] - low->x[d];
    const double spread = start.inputs[d].categorical ? 1 : gap;
    if (gap > 0) from_data.inputs[d].length = spread / 2;
    ranges.push_back(gap > 0 ? Range{spread / 50, spread * 100}
                             : Range{start.inputs[d].length, start.inputs[d].length});
  }
  double square = 0;
  for (const TrainingPoint& point : points) square += point.y * point.y / count_of(points);
  square = std::max({square, least_signal, 1e-12});
  // The noise never falls below 10⁻⁸ of the signal, which keeps the matrix well enough conditioned.
  ranges.push_back({std::max(least_signal, square / 100), square * 100});
  ranges.push_back({square * 1e-6, square});
  from_data.signal = square;
  from_data.noise = square / 10;

  const auto first = climb(start, ranges, points);
  const auto second = climb(from_data, ranges, points);
  return first.first >= second.first ? first.second : second.second;
}

}  // namespace mscsim
