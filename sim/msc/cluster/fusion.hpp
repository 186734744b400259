#pragma once

#include "msc/cluster/traffic_graph.hpp"

namespace mscsim {

/// The connected groups of vertices that both partitions keep together.
Partition common_pieces(const TrafficGraph& graph, const Labels& first, const Labels& second);

/// The best partition that takes each common piece from one of two partitions, so no worse than either. Part of a
/// cluster that fits also fits, so every such choice is valid, and the best is a minimum cut. Ties go to `second`.
Labels fuse(const TrafficGraph& graph, const Labels& first, const Labels& second);

}  // namespace mscsim
