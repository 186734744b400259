#include <algorithm>

#include "msc/cluster/adjacency.hpp"
#include "msc/cluster/algorithms.hpp"
#include "msc/cluster/labels.hpp"

namespace mscsim {
namespace {

/// Algorithm 2 of the paper. A cluster is named after its top operator. The paper lets every parent copy its
/// children's clusters and then deletes the duplicates; here parents claim them, and the best claim wins.
class GreedyClustering {
 public:
  GreedyClustering(const LoadGraph& graph, double capacity)
      : capacity_(capacity),
        children_(graph.size(), graph.edges, Adjacency::Direction::forward),
        neighbours_(graph.size(), graph.edges, Adjacency::Direction::both),
        level_of_(levels_of(graph.size(), children_).level_of),
        groups_(graph.loads, graph.pins),
        clusters_(graph.size()) {}

  Labels run() {
    std::vector<int> order = singletons(count_of(clusters_));
    std::ranges::stable_sort(order, std::greater<>(), [&](int vertex) { return level_of_[vertex]; });
    for (auto first = order.begin(); first != order.end();) {
      const auto last = std::find_if(first, order.end(), [&](int op) { return level_of_[op] != level_of_[*first]; });
      std::for_each(first, last, [&](int parent) { claim_children(parent); });
      std::for_each(first, last, [&](int parent) { absorb_children(parent); });
      std::for_each(first, last, [&](int parent) { settle_border(parent); });
      first = last;
    }
    return groups_.labels();
  }

 private:
  struct Cluster {
    double value = 0;
    std::vector<Neighbour> border;  ///< Edges to clusters that may yet join this one.
    int last_claimant = none;
    int winner = none;
    double winning_value = 0;
  };

  void claim_children(int parent) {
    sorted_.assign(children_[parent].begin(), children_[parent].end());
    std::ranges::sort(sorted_, {}, &Neighbour::vertex);
    double load = groups_.load(parent);
    int pin = groups_.pin(parent);
    double value = 0;
    for (const auto& [child, weight] : sorted_) {
      if (level_of_[child] != level_of_[parent] + 1 || weight <= 0) continue;
      if (!fits(load + groups_.load(child), capacity_) || !pins_agree(pin, groups_.pin(child))) continue;
      load += groups_.load(child);
      pin = joint_pin(pin, groups_.pin(child));
      value += clusters_[child].value;
      for (const auto& [other, traffic] : clusters_[child].border) {
        if (other == parent || clusters_[other].last_claimant == parent) value += traffic;
      }
      clusters_[child].last_claimant = parent;
    }
    for (const Neighbour& child : sorted_) {
      Cluster& cluster = clusters_[child.vertex];
      if (cluster.last_claimant != parent || value <= cluster.winning_value) continue;
      cluster.winner = parent;
      cluster.winning_value = value;
    }
  }

  void absorb_children(int parent) {
    Cluster& cluster = clusters_[parent];
    cluster.border.assign(neighbours_[parent].begin(), neighbours_[parent].end());
    for (const Neighbour& child : children_[parent]) {
      Cluster& absorbed = clusters_[child.vertex];
      if (absorbed.winner != parent) continue;
      groups_.join(parent, child.vertex);
      cluster.value += absorbed.value;
      cluster.border.insert(cluster.border.end(), absorbed.border.begin(), absorbed.border.end());
      std::vector<Neighbour>().swap(absorbed.border);
    }
  }

  /// Counts the edges that became internal, seen once from each end, and forgets those to finished clusters.
  void settle_border(int top) {
    Cluster& cluster = clusters_[top];
    for (auto& [other, traffic] : cluster.border) {
      other = groups_.find(other);
      if (other == top) cluster.value += traffic / 2;
    }
    std::erase_if(cluster.border,
                  [&](const Neighbour& next) { return next.vertex == top || level_of_[next.vertex] > level_of_[top]; });
  }

  double capacity_;
  Adjacency children_;
  Adjacency neighbours_;
  std::vector<int> level_of_;
  Groups groups_;
  std::vector<Cluster> clusters_;
  std::vector<Neighbour> sorted_;
};

}  // namespace

Partition cluster_greedy(const LoadGraph& graph, const ClusteringOptions& options) {
  return numbered(GreedyClustering(graph, options.capacity).run());
}

}  // namespace mscsim
