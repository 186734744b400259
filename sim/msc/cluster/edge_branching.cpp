#include "msc/cluster/edge_branching.hpp"

#include <algorithm>
#include <queue>

namespace mscsim {
namespace {

/// A tree programme costs about this many steps for each vertex and edge.
constexpr int steps_per_element = 16;
constexpr int bounding_table_limit = 1024;
constexpr std::size_t most_branches = 5'000'000;

class EdgeBranching {
 public:
  EdgeBranching(const TrafficGraph& graph, Solution& solution)
      : graph_(graph), solution_(solution), best_cut_(graph.cut(solution.labels)) {}

  void run(std::int64_t evaluations) {
    if (evaluations <= 0) return;
    evaluate({none, 0, 0, false}, solution_.lower_bound);
    while (!open_.empty() && !beaten(open_.top().bound) && evaluations > 2 && branches_.size() < most_branches) {
      const OpenBranch next = open_.top();
      open_.pop();
      for (const bool joined : {true, false}) evaluate({next.branch, next.a, next.b, joined}, next.bound);
      evaluations -= 2;
    }
    const double bound = std::min({best_cut_, unsettled_, open_.empty() ? infinity : open_.top().bound});
    solution_.lower_bound = std::max(solution_.lower_bound, bound);
    solution_.optimal = beaten(bound);
  }

 private:
  /// A decision on two vertices, on top of those of an earlier branch.
  struct Branch {
    int parent;
    int a;
    int b;
    bool joined;
  };
  struct OpenBranch {
    double bound;
    int branch;
    int a;  ///< The vertices to decide on next.
    int b;
    bool operator<(const OpenBranch& other) const {
      return std::pair(other.bound, branch) < std::pair(bound, other.branch);
    }
  };

  [[nodiscard]] bool beaten(double bound) const { return bound >= best_cut_ * (1 - weight_tolerance); }

  void evaluate(Branch branch, double inherited_bound) {
    branches_.push_back(branch);
    const int id = count_of(branches_) - 1;
    const Partition groups = joined_groups(id);
    const TrafficGraph rest = undecided_graph(id, groups);
    const double paid = graph_.cut(groups.cluster_of) - rest.cut(singletons(rest.size()));
    const auto edges = heaviest_first(rest.edges);
    const Forest forest = spanning_forest(rest.size(), edges);
    const ForestCut relaxed =
        cut_forest(forest, rest.loads, rest.pins,
                   {.capacity = rest.capacity, .table_limit = bounding_table_limit, .optimistic = true});
    const double bound = std::max(inherited_bound, paid + relaxed.cost);
    if (beaten(bound)) return;
    if (relaxed.optimal) offer(expanded_labels(relaxed.labels, groups));

    const auto uncounted = std::ranges::find_if(edges, [&](const LoadGraph::Edge& edge) {
      return relaxed.labels[edge.from] != relaxed.labels[edge.to] && forest.parent[edge.from] != edge.to &&
             forest.parent[edge.to] != edge.from;
    });
    if (uncounted == edges.end()) {
      unsettled_ = std::min(unsettled_, relaxed.optimal ? infinity : bound);
      return;
    }
    const auto member_of = [&](int group) {
      return static_cast<int>(std::ranges::find(groups.cluster_of, group) - groups.cluster_of.begin());
    };
    open_.push({bound, id, member_of(uncounted->from), member_of(uncounted->to)});
  }

  [[nodiscard]] Partition joined_groups(int id) const {
    DisjointSets sets(graph_.size());
    for (; id > 0; id = branches_[id].parent) {
      if (branches_[id].joined) sets.unite(branches_[id].a, branches_[id].b);
    }
    return numbered(std::move(sets));
  }

  /// Two vertices that were parted stay so, and so does all that has joined them since.
  [[nodiscard]] TrafficGraph undecided_graph(int id, const Partition& groups) const {
    const auto ends = [&](int a, int b) -> std::pair<int, int> {
      return std::minmax(groups.cluster_of[a], groups.cluster_of[b]);
    };
    std::vector<std::pair<int, int>> parted;
    for (; id > 0; id = branches_[id].parent) {
      if (!branches_[id].joined) parted.push_back(ends(branches_[id].a, branches_[id].b));
    }
    std::ranges::sort(parted);
    LoadGraph rest = cluster_vertices(graph_.loads, graph_.pins, groups);
    rest.edges.reserve(graph_.edges.size());
    for (const auto& [from, to, weight] : graph_.edges) {
      const auto pair = ends(from, to);
      if (!std::ranges::binary_search(parted, pair)) rest.edges.push_back({pair.first, pair.second, weight});
    }
    return {std::move(rest), graph_.capacity};
  }

  void offer(const Labels& labels) {
    if (beaten(graph_.cut(labels))) return;
    solution_.labels = repaired(graph_, graph_.edges, labels);
    best_cut_ = graph_.cut(solution_.labels);
  }

  const TrafficGraph& graph_;
  Solution& solution_;
  double best_cut_;
  double unsettled_ = infinity;  ///< The lowest bound of a branch that ended on thinned tables.
  std::vector<Branch> branches_;
  std::priority_queue<OpenBranch> open_;
};

}  // namespace

void branch_on_edges(const TrafficGraph& graph, Solution& solution, std::int64_t steps) {
  if (!solution.optimal) EdgeBranching(graph, solution).run(steps / (steps_per_element * steps_per_round(graph)));
}

}  // namespace mscsim
