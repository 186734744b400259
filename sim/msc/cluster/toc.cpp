#include "msc/cluster/adjacency.hpp"
#include "msc/cluster/algorithms.hpp"
#include "msc/cluster/tree_programme.hpp"

namespace mscsim {
namespace {

/// Keeps each operator's heaviest edge from the level above; among equals, that of the first parent.
Forest level_forest(const LoadGraph& graph) {
  const Adjacency children(graph.size(), graph.edges, Adjacency::Direction::forward);
  auto [level_of, order] = levels_of(graph.size(), children);
  Forest forest{std::vector<int>(graph.size(), none), std::vector<double>(graph.size()), std::move(order)};
  for (int parent = 0; parent < graph.size(); ++parent) {
    for (const auto& [child, weight] : children[parent]) {
      if (level_of[child] != level_of[parent] + 1) continue;
      if (forest.parent[child] != none && weight <= forest.weight[child]) continue;
      forest.parent[child] = parent;
      forest.weight[child] = weight;
    }
  }
  return forest;
}

}  // namespace

Partition cluster_tree_optimal(const LoadGraph& graph, const ClusteringOptions& options) {
  const TreeProgrammeOptions programme{
      .capacity = options.capacity, .table_limit = affordable_table_limit(graph.size()), .threads = options.threads};
  return numbered(cut_forest(level_forest(graph), graph.loads, graph.pins, programme).labels);
}

}  // namespace mscsim
