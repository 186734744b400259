#pragma once

#include <vector>

#include "model/ids.hpp"

namespace mscsim {

/// A share of an operator, and where it runs.
struct Replica {
  double share = 1;
  NodeId node{};
  int site = 0;
  int engine = 0;
  int cluster = 0;  ///< Replicas that were clustered together have the same number, unique within a run.
};

/// Where one operator runs. The shares add up to 1.
using Replicas = std::vector<Replica>;

/// State that changes owner when an operator is redeployed.
struct Handover {
  Replica from;
  Replica to;
  double share = 0;  ///< Of the operator's state.
};

/// What it takes to get from one deployment of an operator to another.
struct Redeployment {
  std::vector<Handover> handovers;
  int moved = 0;  ///< Replicas started, stopped or resized; 0 if the two deployments are the same.
};

/// Leaves as much state as possible with the node and engine that hold it, and then within its site.
Redeployment redeployment(const Replicas& before, const Replicas& after);

/// The share of an edge's records that pass from one engine to another, and so through the broker.
double share_between_engines(const Replicas& producers, const Replicas& consumers);

}  // namespace mscsim
