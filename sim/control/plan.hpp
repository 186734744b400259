#pragma once

#include <string>
#include <utility>
#include <vector>

#include "control/concern.hpp"
#include "placement/problem.hpp"

namespace mscsim {

/// What to plan, and under which rules. Everything outside `scope` stays where it is.
struct PlanRequest {
  const Concern* concern = nullptr;
  std::vector<OperatorId> scope;  ///< Some of the concern's operators, by increasing id.
  double utilization = 1;         ///< The share of C to fill a node to.
  bool resplit = false;           ///< Running operators are split again, evenly; otherwise they keep their shares.
  std::vector<std::pair<OperatorId, int>> parallelism;  ///< Overrides the splitting of these.
  bool may_overload = false;                            ///< As a last resort, start what does not fit.
  bool keep_slas = true;                                ///< SLAs are constraints.
  bool keep_groups = true;
  bool price_moves = true;  ///< Moving a running replica costs what it is estimated to.
  bool compact = false;     ///< Prefer filling other nodes to staying on one that would otherwise be empty.
  std::string algorithm;    ///< Overrides the controller's placement algorithm.
};

struct Plan {
  std::vector<OperatorPlan> changes;  ///< One for each operator of the scope; none if there is no plan.
  std::string obstacle;               ///< If there is none: the constraint that binds.
  Placement placement;
  bool overloaded = false;

  [[nodiscard]] bool found() const { return obstacle.empty(); }
};

}  // namespace mscsim
