#pragma once

#include <string>

#include "placement/problem.hpp"

namespace mscsim {

/// Words a lack of room, slots or memory that no plan escapes; empty if it can show none. Every unit must have a
/// choice.
///
/// It looks for prices on the resources at which the units, each on its cheapest choice, cost more than all there is.
/// Such prices exist whenever the units would not fit even if they could be cut up, as when the efficient engine lacks
/// slots or a function runs on few sites. O(units · choices) if they fit first come first served, and otherwise up to
/// a few hundred times that.
std::string unavoidable_shortage(const PlacementProblem& problem);

}  // namespace mscsim
