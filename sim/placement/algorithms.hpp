#pragma once

#include <functional>

#include "model/registry.hpp"
#include "placement/problem.hpp"

namespace mscsim {

using PlacementAlgorithm = std::function<Placement(const PlacementProblem&, const PlacementOptions&)>;

Registry<PlacementAlgorithm>& placement_algorithms();

}  // namespace mscsim
