#pragma once

#include "control/draft.hpp"

namespace mscsim {

/// The placement problem of a draft whose operators are not booked. Its first units are the draft's; the others stand
/// for the running neighbours on each choice. With `may_overload`, a replica above C is allowed too.
PlacementProblem placement_problem(const Books& books, const PlanRequest& request, const Draft& draft,
                                   bool may_overload);

}  // namespace mscsim
