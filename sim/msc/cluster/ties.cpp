#include "msc/cluster/ties.hpp"

#include <algorithm>

#include "model/random.hpp"

namespace mscsim {
namespace {

/// Moves vertices between clusters where that leaves the cut as it is.
class NeutralMoves {
 public:
  NeutralMoves(const TrafficGraph& graph, const Partition& partition)
      : graph_(graph),
        labels_(partition.cluster_of),
        clusters_(cluster_vertices(graph.loads, graph.pins, partition)),
        pull_(partition.clusters) {}

  /// Makes full clusters fuller, since small remainders pack well. Says whether any such move exists, in any direction.
  bool concentrate() {
    bool moved = true;
    for (int pass = 0; moved && pass < most_passes; ++pass) {
      moved = sweep([](double left, double joined) { return joined > left; });
    }
    return tied_;
  }

  void wander(Random& random) {
    for (int pass = random.between(1, 4); pass > 0; --pass) sweep([&](double, double) { return random.below(2) == 0; });
  }

  [[nodiscard]] Partition partition() const {
    return graph_.components([&](int a, int b) { return labels_[a] == labels_[b]; });
  }

 private:
  static constexpr int most_passes = 8;

  /// `wanted` is given the loads of the two clusters, without the vertex.
  template <class Predicate>
  bool sweep(Predicate wanted) {
    bool moved = false;
    for (int vertex = 0; vertex < graph_.size(); ++vertex) {
      const int home = labels_[vertex];
      const double load = graph_.loads[vertex];
      for (const auto& [other, weight] : graph_.neighbours[vertex]) pull_[labels_[other]] += weight;
      for (const Neighbour& next : graph_.neighbours[vertex]) {
        const int target = labels_[next.vertex];
        if (target == home || !is_free_move(vertex, target)) continue;
        tied_ = true;
        if (!wanted(clusters_.loads[home] - load, clusters_.loads[target])) continue;
        labels_[vertex] = target;
        clusters_.loads[home] -= load;
        clusters_.loads[target] += load;
        clusters_.pins[target] = joint_pin(clusters_.pins[target], graph_.pins[vertex]);
        moved = true;
        break;
      }
      for (const Neighbour& next : graph_.neighbours[vertex]) pull_[labels_[next.vertex]] = 0;
    }
    return moved;
  }

  [[nodiscard]] bool is_free_move(int vertex, int target) const {
    return std::abs(pull_[target] - pull_[labels_[vertex]]) <= pull_[target] * weight_tolerance &&
           fits(clusters_.loads[target] + graph_.loads[vertex], graph_.capacity) &&
           pins_agree(clusters_.pins[target], graph_.pins[vertex]);
  }

  const TrafficGraph& graph_;
  Labels labels_;
  LoadGraph clusters_;
  std::vector<double> pull_;  ///< The weight from the current vertex to each cluster.
  bool tied_ = false;
};

Partition joined_along_idle_edges(const LoadGraph& graph, const Partition& partition, double capacity) {
  const LoadGraph clusters = cluster_vertices(graph.loads, graph.pins, partition);
  Groups groups(clusters.loads, clusters.pins);
  for (const auto& [from, to, weight] : graph.edges) {
    if (weight <= 0) groups.unite(partition.cluster_of[from], partition.cluster_of[to], capacity);
  }
  return numbered(expanded_labels(groups.labels(), partition));
}

}  // namespace

Partition settle_ties(const LoadGraph& graph, const TrafficGraph& traffic, Partition partition, int attempts) {
  // Packing is the costly part, and most graphs have no ties: it waits until there is a choice.
  int nodes = none;
  const auto consider = [&](Partition other) {
    if (other.cluster_of == partition.cluster_of) return;
    if (nodes == none) nodes = pack_clusters(graph, partition, traffic.capacity).nodes;
    const int other_nodes = pack_clusters(graph, other, traffic.capacity).nodes;
    if (std::pair(other_nodes, other.clusters) >= std::pair(nodes, partition.clusters)) return;
    nodes = other_nodes;
    partition = std::move(other);
  };

  NeutralMoves moves(traffic, partition);
  if (moves.concentrate()) {
    consider(moves.partition());
    const double fewest = nodes_for(std::accumulate(graph.loads.begin(), graph.loads.end(), 0.0), traffic.capacity);
    Random random(1);
    for (int attempt = 1; attempt < attempts && (nodes == none || nodes > fewest); ++attempt) {
      moves.wander(random);
      if (attempt % 2 == 0) moves.concentrate();
      consider(moves.partition());
    }
  }
  if (std::ranges::any_of(graph.edges, [](const auto& edge) { return edge.weight <= 0; })) {
    consider(joined_along_idle_edges(graph, partition, traffic.capacity));
  }
  return partition;
}

}  // namespace mscsim
