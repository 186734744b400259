// Cut, nodes and CPU time of every clustering algorithm on the paper's graphs, as a Markdown table.
// Usage: bench_clustering [LARGEST], the most operators to try (100000).
#include "msc/clustering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <numeric>

#include "msc/replica_graph.hpp"
#include "workload/generator.hpp"

using namespace mscsim;

namespace {

struct Totals {
  double cut = 0;
  double nodes = 0;
  double seconds = 0;
  int proven = 0;
};

Totals measure(const std::string& name, const std::vector<LoadGraph>& graphs, double capacity) {
  const auto& algorithm = clustering_algorithms().find(name);
  std::vector<Partition> partitions;
  partitions.reserve(graphs.size());
  const std::clock_t start = std::clock();
  for (const LoadGraph& graph : graphs) partitions.push_back(algorithm(graph, {capacity}));
  Totals totals{.seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC};
  for (int i = 0; i < count_of(graphs); ++i) {
    const double cut = cut_cost(graphs[i], partitions[i]);
    totals.cut += cut;
    totals.proven += static_cast<int>(cut <= partitions[i].lower_bound.value_or(0));
    totals.nodes += pack_clusters(graphs[i], partitions[i], capacity).nodes;
  }
  return totals;
}

void compare(int size, int repeats, double capacity) {
  std::vector<LoadGraph> graphs;
  double fewest_nodes = 0;
  for (int seed = 1; seed <= repeats; ++seed) {
    const Graph graph = generate_graph({.size = size, .seed = static_cast<std::uint64_t>(seed)});
    graphs.push_back(split_graph(graph, capacity, SplitMode::fill).graph);
    fewest_nodes += nodes_for(std::accumulate(graphs.back().loads.begin(), graphs.back().loads.end(), 0.0), capacity);
  }
  const std::vector<std::string> names{"best", "exact", "fast", "metis", "toc", "gc"};
  std::map<std::string, Totals> results;
  for (const auto& name : names) results[name] = measure(name, graphs, capacity);
  for (const auto& name : names) {
    const auto& [cut, nodes, seconds, proven] = results[name];
    const double milliseconds = 1000 * seconds / repeats;
    fmt::print("| {} | `{}` | {:.3f} | {:.3f} | {:.{}f} | {:.2f} | {} of {} |\n", size, name, cut / results["best"].cut,
               nodes / fewest_nodes, milliseconds, milliseconds < 1 ? 3 : 1, seconds / results["metis"].seconds, proven,
               repeats);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int largest = argc > 1 ? std::stoi(argv[1]) : 100'000;
  fmt::print("| Operators | Algorithm | Cut / `best` | Nodes / bound | CPU ms | Time / `metis` | Proven |\n");
  fmt::print("|--:|---|--:|--:|--:|--:|--:|\n");
  compare(10, 1000, 50);
  compare(40, 30, 100);
  for (int size = 100; size <= largest; size *= 10) compare(size, std::clamp(3000 / size, 1, 10), 200);
}
