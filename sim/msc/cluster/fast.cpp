#include "msc/cluster/algorithms.hpp"
#include "msc/cluster/traffic_graph.hpp"

namespace mscsim {

Partition cluster_fast(const LoadGraph& graph, const ClusteringOptions& options) {
  Groups whole(graph.loads, graph.pins);
  const auto stays_inside = [&](const auto& edge) { return whole.unite(edge.from, edge.to, options.capacity); };
  if (std::ranges::all_of(graph.edges, stays_inside)) return numbered(whole.labels());

  const TrafficGraph traffic(graph, options.capacity);
  const auto edges = heaviest_first(traffic.edges);
  const Labels labels =
      cut_forest(spanning_forest(graph.size(), edges), graph.loads, graph.pins, {options.capacity}).labels;
  Groups groups(graph.loads, graph.pins);
  for (int vertex = 0; vertex < graph.size(); ++vertex) groups.unite(labels[vertex], vertex, infinity);
  for (const auto& edge : edges) groups.unite(edge.from, edge.to, options.capacity);
  return numbered(groups.labels());
}

}  // namespace mscsim
