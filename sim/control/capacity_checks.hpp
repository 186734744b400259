#pragma once

#include <optional>
#include <string>

#include "control/draft.hpp"

namespace mscsim {

/// Why a replica of the draft fits no node, if one does not.
std::string oversized_replica(const Books& books, const Draft& draft, bool may_overload);

/// Why the draft cannot fit whatever the placement, if sums alone show it. It spares a full queue the search.
std::string lack_of_room(const Books& books, const PlanRequest& request, const Draft& draft);

/// By how much the broker's work takes the heaviest unit past what it was sized for; at most 1 if it does not.
double broker_overflow(const Draft& draft, double capacity);

/// A running operator whose node the plan's edges between engines would take above C. The scope must not be booked.
std::optional<OperatorId> overloaded_neighbour(Books& books, const PlanRequest& request, const Plan& plan);

}  // namespace mscsim
