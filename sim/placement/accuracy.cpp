#include "placement/accuracy.hpp"

#include <algorithm>
#include <cmath>

namespace mscsim {

Accuracy accuracy_of(const std::vector<std::pair<double, double>>& pairs) {
  Accuracy accuracy{.samples = static_cast<std::int64_t>(pairs.size())};
  const auto count = static_cast<double>(pairs.size());
  double mean = 0;
  for (const auto& pair : pairs) mean += pair.second / count;
  std::vector<double> errors;
  double residual = 0;
  double spread = 0;
  for (const auto& [predicted, actual] : pairs) {
    errors.push_back(std::abs(predicted - actual));
    accuracy.l1_mean += errors.back() / count;
    residual += errors.back() * errors.back();
    spread += (actual - mean) * (actual - mean);
  }
  accuracy.l1_median = median_of(std::move(errors));
  // Values that differ only by rounding do not vary.
  if (spread > 1e-18 * mean * mean * count) accuracy.r2 = 1 - residual / spread;
  return accuracy;
}

double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace mscsim
