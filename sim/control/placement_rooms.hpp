#pragma once

#include "control/plan.hpp"

namespace mscsim {

/// A placement problem without units: the choices, what is left of each site and channel, and the objective.
PlacementProblem empty_problem(const Books& books, const PlanRequest& request, bool may_overload);

/// Once the problem has its units: counts as paid for only the room whose fragments they fit into.
void discount_fragments(const Books& books, PlacementProblem& problem);

}  // namespace mscsim
