#pragma once

#include <array>
#include <vector>

#include "model/result_sink.hpp"
#include "model/summary.hpp"
#include "runtime/latency_histogram.hpp"

namespace mscsim {

/// The errors of the estimator's predictions, in bounded memory. The median is binned to 1 %.
class AccuracyTally {
 public:
  void add(const Prediction& prediction);
  [[nodiscard]] std::vector<Accuracy> summary() const;

 private:
  struct Errors {
    std::int64_t samples = 0;
    double absolute = 0;
    double squared = 0;
    double mean_actual = 0;
    double spread_actual = 0;  ///< The sum of squared deviations, by Welford's method.
    LatencyHistogram sizes;
  };
  std::array<Errors, dimension_count> errors_;
};

}  // namespace mscsim
