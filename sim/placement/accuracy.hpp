#pragma once

#include <utility>
#include <vector>

#include "model/summary.hpp"

namespace mscsim {

/// Median and mean absolute error, and R², of (predicted, actual) pairs. The caller sets the dimension.
Accuracy accuracy_of(const std::vector<std::pair<double, double>>& pairs);

/// 0 if there are no values.
double median_of(std::vector<double> values);

}  // namespace mscsim
