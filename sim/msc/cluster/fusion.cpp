#include "msc/cluster/fusion.hpp"

#include <algorithm>

namespace mscsim {
namespace {

/// A minimum cut between the vertices with a surplus and those with a deficit, by shortest augmenting paths.
class SurplusFlow {
 public:
  explicit SurplusFlow(int vertices) : vertices_(vertices) {}

  /// Joins two vertices by a pipe, and adds `surplus` to each.
  void connect(int a, int b, double capacity, double surplus) {
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      arcs_.push_back({to, vertices_[from].first_arc, capacity});
      vertices_[from].first_arc = count_of(arcs_) - 1;
      vertices_[from].surplus += surplus;
    }
  }

  void saturate() {
    while (augment_along_one_forest()) {
    }
  }

  /// After `saturate`: whether a vertex is on the side of the surplus that could not drain.
  [[nodiscard]] bool holds_surplus(int vertex) const { return vertices_[vertex].root != none; }

 private:
  struct Vertex {
    double surplus = 0;
    int first_arc = none;
    int root = none;
    int arc_in = none;
  };
  /// Arcs 2k and 2k + 1 are each other's reverse.
  struct Arc {
    int to;
    int next;
    double room;
  };

  bool augment_along_one_forest() {
    queue_.clear();
    for (int vertex = 0; vertex < count_of(vertices_); ++vertex) {
      vertices_[vertex].root = vertices_[vertex].surplus > 0 ? vertex : none;
      if (vertices_[vertex].root != none) queue_.push_back(vertex);
    }
    bool moved = false;
    for (int next = 0; next < count_of(queue_); ++next) {
      const Vertex& here = vertices_[queue_[next]];
      if (here.surplus < 0) moved |= drain_into(queue_[next]);
      if (vertices_[here.root].surplus <= 0) continue;
      for (int arc = here.first_arc; arc != none; arc = arcs_[arc].next) {
        Vertex& there = vertices_[arcs_[arc].to];
        if (there.root != none || arcs_[arc].room <= 0) continue;
        there.root = here.root;
        there.arc_in = arc;
        queue_.push_back(arcs_[arc].to);
      }
    }
    return moved;
  }

  bool drain_into(int sink) {
    const int root = vertices_[sink].root;
    const auto behind = [&](int vertex) { return arcs_[vertices_[vertex].arc_in ^ 1].to; };
    double amount = std::min(vertices_[root].surplus, -vertices_[sink].surplus);
    for (int at = sink; at != root && amount > 0; at = behind(at)) {
      amount = std::min(amount, arcs_[vertices_[at].arc_in].room);
    }
    if (amount <= 0) return false;
    for (int at = sink; at != root; at = behind(at)) {
      arcs_[vertices_[at].arc_in].room -= amount;
      arcs_[vertices_[at].arc_in ^ 1].room += amount;
    }
    vertices_[root].surplus -= amount;
    vertices_[sink].surplus += amount;
    return true;
  }

  std::vector<Vertex> vertices_;
  std::vector<Arc> arcs_;
  std::vector<int> queue_;
};

}  // namespace

Partition common_pieces(const TrafficGraph& graph, const Labels& first, const Labels& second) {
  return graph.components([&](int a, int b) { return first[a] == first[b] && second[a] == second[b]; });
}

Labels fuse(const TrafficGraph& graph, const Labels& first, const Labels& second) {
  // An edge inside only one partition is cut unless both its ends choose that one: half its weight for each end that
  // does not, and half more if they choose differently. The factor of a half changes no choice.
  const auto [piece_of, pieces, bound] = common_pieces(graph, first, second);
  SurplusFlow flow(pieces);
  for (const auto& [a, b, weight] : graph.edges) {
    const bool inside_first = first[a] == first[b];
    if (inside_first == (second[a] == second[b])) continue;
    flow.connect(piece_of[a], piece_of[b], weight, inside_first ? weight : -weight);
  }
  flow.saturate();
  Labels chosen(graph.size());
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    chosen[vertex] = flow.holds_surplus(piece_of[vertex]) ? first[vertex] : graph.size() + second[vertex];
  }
  return graph.components([&](int a, int b) { return chosen[a] == chosen[b]; }).cluster_of;
}

}  // namespace mscsim
