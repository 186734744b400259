#include "msc/cluster/traffic_graph.hpp"

#include <algorithm>

namespace mscsim {

TrafficGraph::TrafficGraph(LoadGraph graph, double node_capacity)
    : capacity(node_capacity), loads(std::move(graph.loads)), pins(std::move(graph.pins)) {
  edges = std::move(graph.edges);
  std::erase_if(edges, [&](const LoadGraph::Edge& edge) {
    return edge.weight <= 0 || !fits(loads[edge.from] + loads[edge.to], capacity) ||
           !pins_agree(pins[edge.from], pins[edge.to]);
  });
  neighbours = Adjacency(size(), edges, Adjacency::Direction::both);
  edges.clear();
  for (int vertex = 0; vertex < size(); ++vertex) {
    for (const auto& [other, weight] : neighbours[vertex]) {
      if (vertex < other) edges.push_back({vertex, other, weight});
    }
  }
}

double TrafficGraph::cut(const Labels& labels) const {
  double cost = 0;
  for (const auto& [from, to, weight] : edges) cost += labels[from] != labels[to] ? weight : 0;
  return cost;
}

TrafficGraph TrafficGraph::contracted(const Partition& partition) const {
  const auto& cluster_of = partition.cluster_of;
  LoadGraph coarse = cluster_vertices(loads, pins, partition);
  coarse.edges.reserve(edges.size());
  for (const auto& [from, to, weight] : edges) {
    if (cluster_of[from] != cluster_of[to]) coarse.edges.push_back({cluster_of[from], cluster_of[to], weight});
  }
  return {std::move(coarse), capacity};
}

Forest spanning_forest(int vertices, const std::vector<LoadGraph::Edge>& edges) {
  Forest forest{std::vector<int>(vertices, none), std::vector<double>(vertices), {}};
  DisjointSets trees(vertices);
  std::vector<LoadGraph::Edge> kept;
  kept.reserve(vertices);
  for (const auto& edge : edges) {
    if (trees.unite(edge.from, edge.to)) kept.push_back(edge);
  }
  const Adjacency neighbours(vertices, kept, Adjacency::Direction::both);
  forest.order.reserve(vertices);
  for (int vertex = 0; vertex < vertices; ++vertex) {
    if (trees.find(vertex) == vertex) forest.order.push_back(vertex);
  }
  for (int next = 0; next < vertices; ++next) {
    const int vertex = forest.order[next];
    for (const auto& [child, weight] : neighbours[vertex]) {
      if (child == forest.parent[vertex]) continue;
      forest.parent[child] = vertex;
      forest.weight[child] = weight;
      forest.order.push_back(child);
    }
  }
  return forest;
}

std::vector<LoadGraph::Edge> heaviest_first(std::vector<LoadGraph::Edge> edges) {
  std::ranges::stable_sort(edges, std::greater<>(), &LoadGraph::Edge::weight);
  return edges;
}

Labels repaired(const TrafficGraph& graph, const std::vector<LoadGraph::Edge>& edges, const Labels& labels) {
  Groups groups(graph.loads, graph.pins);
  std::vector<const LoadGraph::Edge*> between;
  between.reserve(edges.size());
  for (const auto& edge : edges) {
    if (labels[edge.from] == labels[edge.to]) {
      groups.unite(edge.from, edge.to, graph.capacity);
    } else {
      between.push_back(&edge);
    }
  }
  for (const auto* edge : between) groups.unite(edge->from, edge->to, graph.capacity);
  return groups.labels();
}

}  // namespace mscsim
