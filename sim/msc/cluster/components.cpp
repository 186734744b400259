#include "msc/cluster/components.hpp"

#include <algorithm>

#include "msc/cluster/ties.hpp"

namespace mscsim {
namespace {

struct Component {
  LoadGraph graph;
  std::vector<int> vertices;  ///< Their numbers in the whole graph.
};

/// The components that do not fit one node. The vertices of each of the others get one label.
std::vector<Component> open_components(const TrafficGraph& whole, Labels& labels) {
  const Partition parts = whole.components([](int, int) { return true; });
  Groups groups(whole.loads, whole.pins);
  std::vector<int> position(parts.clusters, none);
  std::vector<Component> open;
  for (const auto& edge : whole.edges) {
    if (groups.unite(edge.from, edge.to, whole.capacity) || position[parts.cluster_of[edge.from]] != none) continue;
    position[parts.cluster_of[edge.from]] = count_of(open);
    open.emplace_back();
  }
  labels = groups.labels();
  std::vector<int> local(whole.size());
  for (int vertex = 0; vertex < whole.size(); ++vertex) {
    if (position[parts.cluster_of[vertex]] == none) continue;
    Component& component = open[position[parts.cluster_of[vertex]]];
    local[vertex] = component.graph.add_vertex(whole.loads[vertex], whole.pins[vertex]);
    component.vertices.push_back(vertex);
  }
  for (const auto& [from, to, weight] : whole.edges) {
    const int at = position[parts.cluster_of[from]];
    if (at != none) open[at].graph.edges.push_back({local[from], local[to], weight});
  }
  return open;
}

double extent_of(const Component& component) { return component.graph.size() + count_of(component.graph.edges); }

}  // namespace

void Solution::improve(const TrafficGraph& graph, Labels better) {
  labels = std::move(better);
  optimal = optimal || graph.cut(labels) <= lower_bound * (1 + weight_tolerance);
}

Partition solve_by_component(const LoadGraph& graph, const ClusteringOptions& options, int tie_attempts,
                             const ComponentSolver& solve) {
  Groups uncut(graph.loads, graph.pins);
  const auto stays_inside = [&](const auto& edge) { return uncut.unite(edge.from, edge.to, options.capacity); };
  if (std::ranges::all_of(graph.edges, stays_inside)) {
    Partition partition = numbered(uncut.labels());
    partition.lower_bound = 0;
    return partition;
  }

  const TrafficGraph whole(graph, options.capacity);
  Labels labels;
  auto components = open_components(whole, labels);
  double extent = 0;
  for (const Component& component : components) extent += extent_of(component);
  double gap = 0;
  for (Component& component : components) {
    const double share = extent_of(component) / extent;
    const TrafficGraph part(std::move(component.graph), options.capacity);
    const Solution solution = solve(part, share);
    if (!solution.optimal) gap += std::max(0.0, part.cut(solution.labels) - solution.lower_bound);
    for (int vertex = 0; vertex < part.size(); ++vertex) {
      labels[component.vertices[vertex]] = component.vertices[solution.labels[vertex]];
    }
  }
  Partition partition = settle_ties(graph, whole, numbered(std::move(labels)), tie_attempts);
  partition.lower_bound = std::max(0.0, cut_cost(graph, partition) - gap);
  return partition;
}

Solution forest_solution(const TrafficGraph& graph, int table_limit, int threads) {
  const auto edges = heaviest_first(graph.edges);
  const Forest forest = spanning_forest(graph.size(), edges);
  TreeProgrammeOptions options{.capacity = graph.capacity, .table_limit = table_limit, .threads = threads};
  const ForestCut cut = cut_forest(forest, graph.loads, graph.pins, options);
  options.optimistic = true;
  Solution solution{{}, cut.optimal ? cut.cost : cut_forest(forest, graph.loads, graph.pins, options).cost};
  solution.improve(graph, repaired(graph, edges, cut.labels));
  return solution;
}

int rounds_within(const TrafficGraph& graph, double steps) {
  return static_cast<int>(std::min(steps / static_cast<double>(steps_per_round(graph)), 1e9));
}

}  // namespace mscsim
