#pragma once

#include <vector>

#include "control/concern.hpp"

namespace mscsim {

/// What redeploying one running operator is expected to take.
struct MoveEstimate {
  int moved = 0;  ///< Replicas; 0 if nothing changes.
  double bytes = 0;
  double wan_bytes = 0;
  double egress_money = 0;
  double pause = 0;
};

/// The bytes a second that state can expect between two sites: what the streams leave, but at least half.
double transfer_bandwidth(const Books& books, int from, int to);

/// One estimate for each change, made together because their transfers share routes.
std::vector<MoveEstimate> estimate_moves(const Books& books, const std::vector<OperatorPlan>& changes);

/// A migration in the objective's dimensions, spread over the monitor's horizon.
ByDimension migration_costs(const Books& books, const MoveEstimate& move);

/// The same for all of a plan's changes. Each application loses its records for as long as its longest pause.
ByDimension migration_costs(const Books& books, const Concern& concern, const std::vector<OperatorPlan>& changes,
                            const std::vector<MoveEstimate>& moves);

}  // namespace mscsim
