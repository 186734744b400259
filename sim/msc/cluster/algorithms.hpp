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

/// Several long annealing runs from the start that `fast` uses, fused, then one on what they disagree about.
/// Optimal on forests and, by branch and bound, on small graphs.
Partition cluster_best(const LoadGraph& graph, const ClusteringOptions& options);

/// `best`, then branch and bound until the budget is spent. Its lower bound equals its cut if that is proven optimal.
Partition cluster_exact(const LoadGraph& graph, const ClusteringOptions& options);

/// METIS's multilevel k-way partitioning (Karypis and Kumar 1998), repaired to respect the capacity and the pins.
Partition cluster_metis(const LoadGraph& graph, const ClusteringOptions& options);

}  // namespace mscsim
