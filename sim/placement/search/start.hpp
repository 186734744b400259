#pragma once

#include <span>

#include "placement/search/search.hpp"

namespace mscsim::placing {

/// Assigns a block the first of `choices` that breaks no further constraint, or else the one that breaks least.
void assign_first_fit(Plan& plan, int block, std::span<const int> choices);

/// The same for an unassigned block, but where sites may be overloaded, it overloads one last and least.
void assign_where_room(Plan& plan, int block, std::span<const int> choices);

/// Assigns a block the choice that makes the partial plan best.
void assign_best(Plan& plan, int block);

/// Does so for every unassigned block, upstream first.
void complete_greedily(Plan& plan);

/// Offers a whole plan. If it breaks a constraint, as one built without backtracking may, looks nearby for one that
/// does not. That takes bounded time, and is not charged to the budget: a search needs somewhere to start.
void offer_repaired(Search& search, Plan& plan);

/// Offers the plan that keeps each block where it runs, or else as near to its sources as there is room.
void start_near_sources(Search& search);

}  // namespace mscsim::placing
