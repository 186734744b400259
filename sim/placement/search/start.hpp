#pragma once

#include <span>

#include "placement/search/search.hpp"

namespace mscsim::placing {

/// Assigns a block the first of `choices` that breaks no further constraint, or else the one that breaks least.
/// Returns its position among them.
int assign_first_fit(Plan& plan, int block, std::span<const int> choices);

/// Assigns every unassigned block, upstream first, the choice that makes the partial plan best. Returns the number of
/// partial plans that it tried.
std::int64_t complete_greedily(Plan& plan);

/// Offers a whole plan. If it breaks a constraint, as one built without backtracking may, looks nearby for one that
/// does not. That takes bounded time, and is not charged to the budget: a search needs somewhere to start.
void offer_repaired(Search& search, Plan& plan);

/// Offers the plan that keeps each block where it runs, or else as near to its sources as there is room.
void start_near_sources(Search& search);

}  // namespace mscsim::placing
