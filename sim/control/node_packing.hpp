#pragma once

#include "control/draft.hpp"

namespace mscsim {

/// Sets the claim of each unit, which must have its choice. Writing to and reading from brokers is part of it.
void claim_units(const Books& books, const PlanRequest& request, Draft& draft);

/// Gives each unit a node of its site: where its state is, or else beside a neighbour, or else the fullest that can
/// take it, or else a free one. Returns a site that has too few nodes, or `none`. Leaves the ledger as it was.
int pack_units(Books& books, const PlanRequest& request, bool may_overload, Draft& draft);

}  // namespace mscsim
