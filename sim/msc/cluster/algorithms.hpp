#pragma once

#include "msc/clustering.hpp"

namespace mscsim {

/// Tree-Optimal Clustering (Jlassi and Tedeschi 2020, after Lukes 1974).
/// Optimal on out-trees; on other graphs it sees only one parent edge an operator. O(n·C²) at worst.
Partition cluster_tree_optimal(const LoadGraph& graph, const ClusteringOptions& options);

/// Greedy Clustering (Jlassi and Tedeschi 2020): level by level from the sinks, parents absorb their children.
Partition cluster_greedy(const LoadGraph& graph, const ClusteringOptions& options);

/// The tree programme on a maximum spanning forest, then a short search. Optimal on forests. Near-linear.
Partition cluster_fast(const LoadGraph& graph, const ClusteringOptions& options);

}  // namespace mscsim
