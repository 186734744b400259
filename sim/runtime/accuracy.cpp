#include "runtime/accuracy.hpp"

#include "runtime/series.hpp"

namespace mscsim {

void AccuracyTally::add(const Prediction& prediction) {
  Errors& errors = errors_[static_cast<int>(prediction.dimension)];
  const double actual = prediction.actual;
  const double error = visibly_differs(prediction.predicted, actual) ? std::abs(prediction.predicted - actual) : 0;
  const double deviation = actual - errors.mean_actual;
  errors.mean_actual += deviation / static_cast<double>(++errors.samples);
  errors.spread_actual += deviation * (actual - errors.mean_actual);
  errors.absolute += error;
  errors.squared += error * error;
  errors.sizes.add(error, 1);
}

std::vector<Accuracy> AccuracyTally::summary() const {
  std::vector<Accuracy> all;
  for (int d = 0; d < dimension_count; ++d) {
    const Errors& errors = errors_[d];
    if (errors.samples == 0) continue;
    const auto samples = static_cast<double>(errors.samples);
    all.push_back({static_cast<Dimension>(d), errors.samples, errors.sizes.quantile(0.5), errors.absolute / samples});
    if (std::sqrt(errors.spread_actual / samples) > 1e-7 * errors.mean_actual + 1e-12) {
      all.back().r2 = 1 - errors.squared / errors.spread_actual;
    }
  }
  return all;
}

}  // namespace mscsim
