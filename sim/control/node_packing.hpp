#pragma once

#include "control/draft.hpp"

namespace mscsim {

/// Gives each unit a node of its site: where its state is, or else beside a neighbour, or else the fullest that can
/// take it, or else a free one. Returns a site that has too few nodes, or `none`. Leaves the ledger as it was.
int pack_units(Books& books, const PlanRequest& request, bool may_overload, Draft& draft);

}  // namespace mscsim
