#pragma once

#include <vector>

#include "msc/cluster/adjacency.hpp"
#include "msc/cluster/labels.hpp"
#include "msc/cluster/tree_programme.hpp"

namespace mscsim {

/// A clustering problem as the searches see it: undirected, and without the edges that no choice affects, which are
/// those that weigh nothing and those whose ends can never share a node.
struct TrafficGraph {
  TrafficGraph(LoadGraph graph, double node_capacity);

  double capacity;
  std::vector<double> loads;
  std::vector<int> pins;
  Adjacency neighbours;
  std::vector<LoadGraph::Edge> edges;  ///< Each pair of neighbours once.

  [[nodiscard]] int size() const { return count_of(loads); }
  [[nodiscard]] double cut(const Labels& labels) const;
  /// The graph with a vertex for each cluster.
  [[nodiscard]] TrafficGraph contracted(const Partition& partition) const;
};

/// Kruskal's forest: takes each edge, in the order given, unless it closes a cycle.
Forest spanning_forest(int vertices, const std::vector<LoadGraph::Edge>& edges);

/// The edges from the heaviest to the lightest.
std::vector<LoadGraph::Edge> heaviest_first(std::vector<LoadGraph::Edge> edges);

}  // namespace mscsim
