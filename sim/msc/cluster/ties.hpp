#pragma once

#include "msc/cluster/traffic_graph.hpp"

namespace mscsim {

/// A partition with the same cut that packs onto fewer nodes, or onto as many in fewer clusters, if `attempts` passes
/// of moves that cost nothing find one. `traffic` is made from `graph`.
Partition settle_ties(const LoadGraph& graph, const TrafficGraph& traffic, Partition partition, int attempts);

}  // namespace mscsim
