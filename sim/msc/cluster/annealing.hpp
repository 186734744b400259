#pragma once

#include "model/random.hpp"
#include "msc/cluster/traffic_graph.hpp"

namespace mscsim {

/// Multilevel simulated annealing. Each round contracts the clusters' heavy edges at random, level upon level, and
/// moves vertices at every level, so that whole branches change cluster in one step. A cluster may overflow at a price
/// that rises while it does. After each round a repaired copy is fused with the best partition so far.
///
/// `start` must be valid, and the result is never worse. `heat` scales the temperature. A round takes linear time.
Labels anneal(const TrafficGraph& graph, const Labels& start, int rounds, double heat, Random random);

}  // namespace mscsim
