#pragma once

#include <functional>

#include "model/registry.hpp"
#include "placement/learned/gaussian_process.hpp"

namespace mscsim {

/// How much a measurement is wanted, given the belief about its outcome and the lowest outcome so far. The highest
/// goes next; ties are drawn at random.
using Acquisition = std::function<double(const Posterior& belief, double lowest)>;

/// E[max(0, lowest − y)].
double expected_improvement(const Posterior& belief, double lowest);

Registry<Acquisition>& acquisition_functions();

}  // namespace mscsim
