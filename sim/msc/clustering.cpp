#include "msc/clustering.hpp"

#include "msc/cluster/algorithms.hpp"
#include "msc/cluster/labels.hpp"

namespace mscsim {
namespace {

Partition cluster_none(const LoadGraph& graph, const ClusteringOptions& /*options*/) {
  return {singletons(graph.size()), graph.size()};
}

}  // namespace

Registry<ClusteringAlgorithm>& clustering_algorithms() {
  static Registry<ClusteringAlgorithm> registry(
      "clustering algorithm",
      {
          {"fast", "Near-linear and close to the best known; optimal on forests", cluster_fast},
          {"best", "A longer search for the lightest cut", cluster_best},
          {"exact", "Proves the optimum of forests and small graphs, or else gives the gap", cluster_exact},
          {"metis", "METIS, repaired to respect the capacity and pins", cluster_metis},
          {"toc", "The paper's Tree-Optimal Clustering; optimal on out-trees", cluster_tree_optimal},
          {"gc", "The paper's Greedy Clustering", cluster_greedy},
          {"none", "Every replica is a cluster of its own", cluster_none},
      });
  return registry;
}

Packing pack_clusters(const LoadGraph& graph, const Partition& partition, double capacity) {
  const LoadGraph clusters = cluster_vertices(graph.loads, graph.pins, partition);
  return pack(clusters.loads, clusters.pins, capacity);
}

double cut_cost(const LoadGraph& graph, const Partition& partition) {
  double cost = 0;
  for (const auto& edge : graph.edges) {
    if (partition.cluster_of[edge.from] != partition.cluster_of[edge.to]) cost += edge.weight;
  }
  return cost;
}

}  // namespace mscsim
