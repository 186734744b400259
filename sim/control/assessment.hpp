#pragma once

#include <map>
#include <vector>

#include "control/concern.hpp"
#include "model/measurements.hpp"
#include "model/summary.hpp"

namespace mscsim {

/// What a booked deployment is expected to cost its applications, node by node. Placement sees only sites.
struct Assessment {
  ByDimension apart_from_nodes;
  /// By site. A node that others use too counts by the applications' share of its load.
  std::map<int, double> nodes;
  double load = 0;

  /// With the nodes, their price and their idle power.
  [[nodiscard]] ByDimension costs(const Platform& platform) const;
};

/// `backlogs` has the records that each of the concern's applications must also serve within the horizon, or is empty.
/// An application that is expected to break its latency SLA counts half of its served records as unserved.
Assessment assess(const Books& books, const Concern& concern, const std::vector<double>& backlogs);

/// The same dimensions as the monitor measured them, for the one application of `concern`.
Assessment assess_measured(const Books& books, const Concern& concern, const AppSample& sample);

/// The whole booked deployment in figures.
PlanSummary summarise_plan(const Books& books);

}  // namespace mscsim
