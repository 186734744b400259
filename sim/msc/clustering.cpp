#include "msc/clustering.hpp"

#include <numeric>

#include "msc/cluster/algorithms.hpp"

namespace mscsim {
namespace {

Partition cluster_none(const LoadGraph& graph, const ClusteringOptions& /*options*/) {
  Partition partition{std::vector<int>(graph.size()), graph.size()};
  std::iota(partition.cluster_of.begin(), partition.cluster_of.end(), 0);
  return partition;
}

}  // namespace

Registry<ClusteringAlgorithm>& clustering_algorithms() {
  static Registry<ClusteringAlgorithm> registry(
      "clustering algorithm",
      {
          {"fast", "Near-linear and close to the best known; optimal on forests", cluster_fast},
          {"toc", "The paper's Tree-Optimal Clustering; optimal on out-trees", cluster_tree_optimal},
          {"gc", "The paper's Greedy Clustering", cluster_greedy},
          {"none", "Every replica is a cluster of its own", cluster_none},
      });
  return registry;
}

double cut_cost(const LoadGraph& graph, const Partition& partition) {
  double cost = 0;
  for (const auto& edge : graph.edges) {
    if (partition.cluster_of[edge.from] != partition.cluster_of[edge.to]) cost += edge.weight;
  }
  return cost;
}

}  // namespace mscsim
