#pragma once

#include <vector>

#include "msc/cluster/adjacency.hpp"
#include "msc/cluster/labels.hpp"
#include "msc/cluster/tree_programme.hpp"

namespace mscsim {

/// Sums of weights that differ by less than this share are equal: they were added in another order.
inline constexpr double weight_tolerance = 1e-12;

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

  /// The connected components over the edges for which `joined(from, to)` holds.
  template <class Predicate>
  [[nodiscard]] Partition components(Predicate joined) const {
    DisjointSets sets(size());
    for (const auto& edge : edges) {
      if (joined(edge.from, edge.to)) sets.unite(edge.from, edge.to);
    }
    return numbered(std::move(sets));
  }
};

/// Kruskal's forest: takes each edge, in the order given, unless it closes a cycle.
Forest spanning_forest(int vertices, const std::vector<LoadGraph::Edge>& edges);

/// The edges from the heaviest to the lightest.
std::vector<LoadGraph::Edge> heaviest_first(std::vector<LoadGraph::Edge> edges);

/// A valid partition near `labels`, which may be any numbers: each cluster is rebuilt along its edges, in the order
/// given, as far as loads and pins allow. Then neighbouring clusters that fit together are joined.
Labels repaired(const TrafficGraph& graph, const std::vector<LoadGraph::Edge>& edges, const Labels& labels);

}  // namespace mscsim
