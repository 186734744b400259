#pragma once

#include <span>
#include <utility>
#include <vector>

#include "model/graph.hpp"
#include "model/ids.hpp"
#include "model/platform.hpp"

namespace mscsim {

/// A share of an operator, and where it runs.
struct Replica {
  double share = 1;
  NodeId node{};
  int site = 0;
  int engine = 0;
  int cluster = 0;  ///< Replicas that were clustered together have the same number, unique within a run.
  /// The replicas of several operators that have the same index, node and label share a thread, or a slot.
  int thread = none;
  int slot = none;
  bool holds_slot = true;  ///< Of those that share a slot, one accounts for it.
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

/// The seconds that an operator takes to restart: those of the slowest of its engines.
double restart_time(const Platform& platform, std::span<const Replica> replicas);

/// The sites on which an operator runs, each with the share that it holds.
std::vector<std::pair<int, double>> shares_by_site(const Replicas& replicas);

/// Bytes that one replica of an operator needs, its engine's overhead included.
double replica_memory(const Platform& platform, const Operator& spec, const Replica& replica);

/// The share of an operator that runs on other engines than this one.
double share_off_engine(const Replicas& replicas, int engine);

/// The share of an edge's records that pass from one engine to another, and so through the broker.
double share_between_engines(const Replicas& producers, const Replicas& consumers);

}  // namespace mscsim
