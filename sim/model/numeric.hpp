#pragma once

#include <cmath>
#include <limits>

namespace mscsim {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Loads are products of rates and costs, so one that is exactly C on paper may be a rounding error above it.
inline constexpr double load_tolerance = 1e-9;

constexpr bool fits(double load, double capacity) { return load <= capacity * (1 + load_tolerance); }

/// ⌈load / capacity⌉, forgiving rounding errors as `fits` does.
inline double nodes_for(double load, double capacity) { return std::ceil(load / (capacity * (1 + load_tolerance))); }

}  // namespace mscsim
