#include "msc/cluster/vertex_branching.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

namespace mscsim {
namespace {

constexpr int largest_searched_graph = 200;

/// Next comes the vertex most heavily tied to those before it, so that costly decisions are made early.
std::vector<int> branching_order(const TrafficGraph& graph) {
  std::vector<double> degree(graph.size());
  for (const auto& [a, b, weight] : graph.edges) {
    degree[a] += weight;
    degree[b] += weight;
  }
  std::vector<double> pull(graph.size());
  std::vector<int> rest = singletons(graph.size());
  std::vector<int> order;
  while (!rest.empty()) {
    const auto next =
        std::ranges::max_element(rest, {}, [&](int vertex) { return std::pair(pull[vertex], degree[vertex]); });
    order.push_back(*next);
    rest.erase(next);
    for (const auto& [other, weight] : graph.neighbours[order.back()]) pull[other] += weight;
  }
  return order;
}

/// Vertices are numbered here by their place in the branching order.
class RussianDolls {
 public:
  RussianDolls(const TrafficGraph& graph, std::int64_t steps)
      : graph_(graph),
        size_(graph.size()),
        steps_(steps),
        order_(branching_order(graph)),
        earlier_(size_),
        later_(size_),
        waiting_(size_ + 1),
        optimum_from_(size_ + 1),
        labels_(size_),
        pull_(size_) {
    std::vector<int> place(size_);
    for (int vertex = 0; vertex < size_; ++vertex) place[order_[vertex]] = vertex;
    for (int vertex = 0; vertex < size_; ++vertex) {
      for (const auto& [other, weight] : graph.neighbours[order_[vertex]]) {
        (place[other] < vertex ? earlier_ : later_)[vertex].push_back({place[other], weight});
      }
      std::ranges::sort(earlier_[vertex], {}, &Neighbour::vertex);
      std::ranges::sort(later_[vertex], {}, &Neighbour::vertex);
    }
  }

  void solve(Solution& solution) {
    double known_cut = 0;
    for (first_ = size_ - 1; first_ >= 0 && steps_ > 0; --first_) {
      double alone = optimum_from_[first_ + 1];
      for (const auto& [other, weight] : later_[first_]) {
        alone += weight;
        if (solution.labels[order_[first_]] != solution.labels[order_[other]]) known_cut += weight;
      }
      // Only the outermost search must come back with a partition, so only it cannot start from a bare number.
      best_cut_ = first_ == 0 ? known_cut : std::min(known_cut, alone);
      best_.clear();
      list_waiting_vertices();
      branch(first_, 0);
      if (steps_ > 0) optimum_from_[first_] = best_cut_;
      solution.lower_bound = std::max(solution.lower_bound, optimum_from_[first_]);
    }
    if (first_ >= 0) return;
    solution.optimal = steps_ > 0;
    if (best_.empty()) return;
    Labels labels(size_);
    for (int vertex = 0; vertex < size_; ++vertex) labels[order_[vertex]] = best_[vertex];
    solution.improve(graph_, repaired(graph_, graph_.edges, labels));
  }

 private:
  struct Cluster {
    double load = 0;
    int pin = none;
    int reach = 0;  ///< The last vertex next to a member. Clusters are connected, so none after it can join.
  };

  /// Adds the edges of `first_` to the lists of who waits at each depth.
  void list_waiting_vertices() {
    for (const Neighbour& next : later_[first_]) {
      const auto following = std::ranges::upper_bound(earlier_[next.vertex], first_, {}, &Neighbour::vertex);
      const int listed_after = following == earlier_[next.vertex].end() ? next.vertex : following->vertex;
      for (int depth = first_ + 1; depth <= listed_after; ++depth) waiting_[depth].push_back(next.vertex);
    }
  }

  [[nodiscard]] bool accepts(const Cluster& cluster, int vertex) const {
    return fits(cluster.load + graph_.loads[order_[vertex]], graph_.capacity) &&
           pins_agree(cluster.pin, graph_.pins[order_[vertex]]);
  }

  [[nodiscard]] std::span<const Neighbour> assigned_neighbours(int vertex, int depth) const {
    auto begin = earlier_[vertex].begin();
    auto end = earlier_[vertex].end();
    while (begin != end && begin->vertex < first_) ++begin;
    while (begin != end && std::prev(end)->vertex >= depth) --end;
    return {begin, end};
  }

  /// The least that `vertex` must cut of its edges to the vertices before `depth`.
  double unavoidable_cut(int vertex, int depth) {
    const auto assigned = assigned_neighbours(vertex, depth);
    steps_ -= count_of(earlier_[vertex]);
    double total = 0;
    double kept = 0;
    for (const auto& [other, weight] : assigned) {
      total += weight;
      const int label = labels_[other];
      if (!accepts(clusters_[label], vertex)) continue;
      pull_[label] += weight;
      kept = std::max(kept, pull_[label]);
    }
    for (const Neighbour& next : assigned) pull_[labels_[next.vertex]] = 0;
    return total - kept;
  }

  [[nodiscard]] bool hopeless(double bound) const { return bound >= best_cut_ * (1 - weight_tolerance); }

  bool can_improve(int depth, double cut) {
    double bound = cut + optimum_from_[depth == first_ ? depth + 1 : depth];
    for (auto vertex = waiting_[depth].begin(); !hopeless(bound); ++vertex) {
      if (vertex == waiting_[depth].end()) return true;
      bound += unavoidable_cut(*vertex, depth);
    }
    return false;
  }

  void branch(int vertex, double cut) {
    if (--steps_ <= 0 || !can_improve(vertex, cut)) return;
    if (vertex == size_) {
      best_cut_ = cut;
      best_ = labels_;
      return;
    }
    double total = 0;
    for (const auto& [other, weight] : assigned_neighbours(vertex, vertex)) {
      total += weight;
      pull_[labels_[other]] += weight;
    }
    boost::container::small_vector<std::pair<double, int>, 16> choices{{total, count_of(clusters_)}};
    for (int label = 0; label < count_of(clusters_); ++label) {
      const double pull = std::exchange(pull_[label], 0);
      const bool may_connect = pull > 0 || (clusters_[label].reach > vertex && !later_[vertex].empty());
      if (may_connect && accepts(clusters_[label], vertex)) choices.emplace_back(total - pull, label);
    }
    std::ranges::sort(choices);
    for (const auto& [added, label] : choices) {
      if (hopeless(cut + added + optimum_from_[vertex + 1])) break;
      assign(vertex, label, cut + added);
    }
  }

  void assign(int vertex, int label, double cut) {
    const bool opens = label == count_of(clusters_);
    if (opens) clusters_.emplace_back();
    const Cluster before = clusters_[label];
    const int reach = later_[vertex].empty() ? vertex : later_[vertex].back().vertex;
    clusters_[label] = {before.load + graph_.loads[order_[vertex]], joint_pin(before.pin, graph_.pins[order_[vertex]]),
                        std::max(before.reach, reach)};
    labels_[vertex] = label;
    branch(vertex + 1, cut);
    clusters_[label] = before;
    if (opens) clusters_.pop_back();
  }

  const TrafficGraph& graph_;
  int size_;
  std::int64_t steps_;
  std::vector<int> order_;
  std::vector<std::vector<Neighbour>> earlier_;
  std::vector<std::vector<Neighbour>> later_;
  std::vector<std::vector<int>> waiting_;  ///< At each depth, the unassigned vertices with an assigned neighbour.
  std::vector<double> optimum_from_;       ///< The optimal cut among the vertices from each one on.
  int first_ = 0;
  Labels labels_;
  std::vector<Cluster> clusters_;
  std::vector<double> pull_;  ///< Scratch, by cluster; all zero between uses.
  Labels best_;
  double best_cut_ = 0;
};

/// What a vertex must cut even with a node to itself and its best neighbours, of which it may take a fraction.
double overflowing_weight(const TrafficGraph& graph, int vertex) {
  std::vector<Neighbour> neighbours(graph.neighbours[vertex].begin(), graph.neighbours[vertex].end());
  std::ranges::stable_sort(neighbours, {},
                           [&](const Neighbour& next) { return graph.loads[next.vertex] / next.weight; });
  double room = graph.capacity * (1 + load_tolerance) - graph.loads[vertex];
  double cut = 0;
  for (const auto& [other, weight] : neighbours) {
    const double load = graph.loads[other];
    if (load > room) cut += weight * (1 - room / load);
    room = std::max(0.0, room - load);
  }
  return cut;
}

/// A bound that is tight where the search is weakest: around hubs, and between operators with many replicas.
double neighbourhood_bound(const TrafficGraph& graph) {
  double sum = 0;
  double most = 0;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    const double cut = overflowing_weight(graph, vertex);
    sum += cut;
    most = std::max(most, cut);
  }
  return std::max(sum / 2, most);
}

}  // namespace

void branch_on_vertices(const TrafficGraph& graph, Solution& solution, std::int64_t steps) {
  if (solution.optimal) return;
  solution.lower_bound = std::max(solution.lower_bound, neighbourhood_bound(graph));
  if (graph.size() <= largest_searched_graph) RussianDolls(graph, steps).solve(solution);
}

}  // namespace mscsim
