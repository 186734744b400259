#include "msc/clustering.hpp"

#include <algorithm>
#include <numeric>

#include "model/random.hpp"
#include "msc/cluster/edge_branching.hpp"
#include "msc/cluster/fusion.hpp"
#include "msc/cluster/vertex_branching.hpp"
#include "msc/replica_graph.hpp"
#include "support/catch.hpp"
#include "workload/generator.hpp"

using namespace mscsim;

namespace {

Partition cluster(const std::string& algorithm, const LoadGraph& graph, const ClusteringOptions& options) {
  return clustering_algorithms().find(algorithm)(graph, options);
}

double cut_by(const std::string& algorithm, const LoadGraph& graph, const ClusteringOptions& options) {
  return cut_cost(graph, cluster(algorithm, graph, options));
}

LoadGraph free_graph(const std::vector<double>& loads, const std::vector<LoadGraph::Edge>& edges) {
  return {loads, std::vector<int>(loads.size(), none), edges};
}

LoadGraph paper_graph(int size, std::uint64_t seed) {
  return split_graph(generate_graph({.size = size, .seed = seed}), 200, SplitMode::fill).graph;
}

enum class Shape : std::uint8_t { out_tree, forest, dag };

/// For a capacity of 10. It has pins, empty and oversized vertices, idle edges, ties, and in a DAG parallel edges.
LoadGraph awkward_graph(int size, Shape shape, Random& random) {
  const bool whole_numbers = random.below(2) == 0;
  const auto draw = [&](int most) { return whole_numbers ? random.between(0, most) : random.uniform(0, most); };
  const bool pinned = random.below(2) == 0;
  LoadGraph graph;
  for (int vertex = 0; vertex < size; ++vertex) {
    graph.add_vertex(draw(random.below(8) == 0 ? 13 : 6), pinned && random.below(3) == 0 ? random.below(3) : none);
    const int inputs = shape == Shape::dag ? random.between(0, 4) : shape == Shape::forest ? random.below(8) > 0 : 1;
    for (int input = 0; vertex > 0 && input < inputs; ++input) {
      graph.edges.push_back({random.below(vertex), vertex, draw(3)});
      if (shape == Shape::forest && random.below(2) == 0) std::swap(graph.edges.back().from, graph.edges.back().to);
    }
  }
  return graph;
}

bool may_join(const LoadGraph& graph, const Labels& labels, int vertex, double capacity) {
  double load = graph.loads[vertex];
  bool alone = true;
  for (int other = 0; other < vertex; ++other) {
    if (labels[other] != labels[vertex]) continue;
    if (graph.pins[other] != none && graph.pins[vertex] != none && graph.pins[other] != graph.pins[vertex])
      return false;
    load += graph.loads[other];
    alone = false;
  }
  return alone || load <= capacity * (1 + 2e-9);
}

bool is_valid(const LoadGraph& graph, const Partition& partition, double capacity) {
  int seen = 0;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    const int label = partition.cluster_of.at(vertex);
    if (label < 0 || label > seen || !may_join(graph, partition.cluster_of, vertex, capacity)) return false;
    seen = std::max(seen, label + 1);
  }
  return seen == partition.clusters;
}

/// Tries every partition of the vertices from `vertex` on.
double brute_force(const LoadGraph& graph, double capacity, Partition& partial, int vertex, int used) {
  if (vertex == graph.size()) return cut_cost(graph, partial);
  double best = infinity;
  for (int label = 0; label <= used; ++label) {
    partial.cluster_of[vertex] = label;
    if (!may_join(graph, partial.cluster_of, vertex, capacity)) continue;
    best = std::min(best, brute_force(graph, capacity, partial, vertex + 1, std::max(used, label + 1)));
  }
  return best;
}

Approx optimal_cut(const LoadGraph& graph, double capacity) {
  Partition partial{Labels(graph.size())};
  return Approx(brute_force(graph, capacity, partial, 0, 0)).epsilon(1e-9).margin(1e-9);
}

/// Weights follow loads, so no subset of leaves beats another and the hub's table doubles with each.
LoadGraph subset_sum_star(int leaves, double largest_load, Random& random) {
  LoadGraph star = free_graph({0}, {});
  for (int leaf = 0; leaf < leaves; ++leaf) {
    const double load = random.uniform(0, largest_load);
    star.edges.push_back({0, star.add_vertex(load), load});
  }
  return star;
}

}  // namespace

TEST_CASE("every algorithm keeps to the capacity and the pins") {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const LoadGraph graph = awkward_graph(trial % 60, Shape::dag, random);
    for (const auto& name : clustering_algorithms().names()) {
      CAPTURE(trial, name);
      REQUIRE(is_valid(graph, cluster(name, graph, {.capacity = 10, .budget = trial * 20 + 1}), 10));
    }
  }
}

TEST_CASE("cycles and loops do no harm") {
  const LoadGraph ring = free_graph({4, 4, 4, 4}, {{0, 1, 5}, {1, 2, 1}, {2, 3, 5}, {3, 0, 1}, {2, 2, 9}});
  for (const char* name : {"fast", "best", "exact", "toc", "gc"}) CHECK(cut_by(name, ring, {8}) == 2);
}

TEST_CASE("TOC equals brute force on out-trees") {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const LoadGraph tree = awkward_graph(2 + trial % 7, Shape::out_tree, random);
    REQUIRE(cut_by("toc", tree, {10}) == optimal_cut(tree, 10));
  }
}

TEST_CASE("the searches equal brute force on forests and small DAGs, and their bounds hold") {
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    const Shape shape = trial % 3 == 0 ? Shape::forest : Shape::dag;
    const LoadGraph graph = awkward_graph(5 + trial % 4, shape, random);
    const Approx optimum = optimal_cut(graph, 10);
    const Partition exact = cluster("exact", graph, {10});
    REQUIRE(cut_cost(graph, exact) == optimum);
    REQUIRE(exact.lower_bound == cut_cost(graph, exact));
    REQUIRE(cut_by("best", graph, {10}) == optimum);
    REQUIRE(cluster("exact", graph, {.capacity = 10, .budget = 1 + trial % 40}).lower_bound.value_or(infinity) <=
            optimum);
    if (shape == Shape::forest) REQUIRE(cut_by("fast", graph, {10}) == optimum);
  }
}

TEST_CASE("branch and bound finds the optimum with no good partition to start from") {
  Random random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const LoadGraph graph = awkward_graph(8, Shape::dag, random);
    const TrafficGraph traffic(graph, 10);
    const Approx optimum = optimal_cut(graph, 10);
    const double unavoidable = cut_cost(graph, numbered(singletons(8))) - traffic.cut(singletons(8));
    for (const auto search : {branch_on_vertices, branch_on_edges}) {
      Solution solution{singletons(8)};
      search(traffic, solution, 10 * trial);
      REQUIRE(unavoidable + solution.lower_bound <= optimum);
      search(traffic, solution, 100'000'000);
      REQUIRE(solution.optimal);
      REQUIRE(cut_cost(graph, numbered(solution.labels)) == optimum);
    }
  }
}

TEST_CASE("the two kinds of branching agree on graphs too large for brute force") {
  for (int seed = 1; seed <= 30; ++seed) {
    const TrafficGraph graph(paper_graph(22, seed), 70);
    Solution by_vertices{singletons(22)};
    Solution by_edges = by_vertices;
    branch_on_vertices(graph, by_vertices, 100'000'000);
    branch_on_edges(graph, by_edges, 100'000'000);
    REQUIRE((by_vertices.optimal && by_edges.optimal));
    REQUIRE(graph.cut(by_vertices.labels) == Approx(graph.cut(by_edges.labels)).epsilon(1e-9));
  }
}

TEST_CASE("exact gives a gap when its budget runs out") {
  const LoadGraph graph = paper_graph(150, 1);
  const Partition partition = cluster("exact", graph, {.capacity = 200, .budget = 20'000});
  CHECK(partition.lower_bound > 0);
  CHECK(partition.lower_bound < cut_cost(graph, partition));
}

TEST_CASE("fusion takes the best of every choice between two partitions") {
  Random random(5);
  for (int trial = 0; trial < 100; ++trial) {
    const TrafficGraph graph(awkward_graph(9, Shape::dag, random), 15);
    auto edges = graph.edges;
    const Labels first = repaired(graph, edges, singletons(9));
    random.shuffle(edges);
    const Labels second = repaired(graph, edges, singletons(9));
    const Partition pieces = common_pieces(graph, first, second);
    double best = infinity;
    for (int choice = 0; choice < 1 << pieces.clusters; ++choice) {
      Labels mixed = first;
      for (int vertex = 0; vertex < 9; ++vertex) {
        if ((choice >> pieces.cluster_of[vertex] & 1) != 0) mixed[vertex] = 9 + second[vertex];
      }
      best = std::min(best, graph.cut(mixed));
    }
    REQUIRE(graph.cut(fuse(graph, first, second)) == Approx(best).margin(1e-9));
  }
}

TEST_CASE("TOC sees only the heaviest edge from the level above") {
  // 3 is on level 1 through source 0, so its heavier edge from 2, also on level 1, is dropped.
  const LoadGraph graph = free_graph({1, 1, 1, 1}, {{0, 3, 2}, {1, 3, 1}, {1, 2, 1}, {2, 3, 9}});
  CHECK(cluster("toc", graph, {2}).cluster_of == Labels{0, 1, 1, 0});
  CHECK(cut_by("fast", graph, {2}) == 4);
}

TEST_CASE("a pin decides which edge is cut") {
  const LoadGraph chain{{1, 1, 1, 1}, {0, none, none, 1}, {{0, 1, 5}, {1, 2, 1}, {2, 3, 5}}};
  for (const char* name : {"fast", "best", "exact", "toc", "metis"}) CHECK(cut_by(name, chain, {10}) == 1);
  CHECK(cluster("gc", chain, {10}).cluster_of == Labels{0, 1, 1, 1});
}

TEST_CASE("GC takes children in id order, skips idle edges, and gives a shared child to the highest value") {
  CHECK(cluster("gc", free_graph({1, 1, 1}, {{0, 2, 9}, {0, 1, 1}}), {2}).cluster_of == Labels{0, 0, 1});
  CHECK(cluster("gc", free_graph({1, 1}, {{0, 1, 0}}), {2}).clusters == 2);
  CHECK(cluster("gc", free_graph({1, 1, 1}, {{0, 2, 1}, {1, 2, 1}}), {9}).cluster_of == Labels{0, 1, 0});
  // Parent 1 has the lighter edge to 2, but its cluster is worth 1 + 1 + 2 with the edge between its children.
  const LoadGraph shared = free_graph({1, 1, 1, 1}, {{0, 2, 3}, {1, 2, 1}, {1, 3, 1}, {2, 3, 2}});
  CHECK(cluster("gc", shared, {9}).cluster_of == Labels{0, 1, 1, 1});
}

TEST_CASE("among equal cuts the one on fewer nodes wins") {
  // Two cuts cost 2: 60 | 30 + 30 | 60 needs three nodes, and 60 + 30 | 30 + 60 two.
  const LoadGraph chain = free_graph({60, 30, 30, 60}, {{0, 1, 1}, {1, 2, 2}, {2, 3, 1}});
  // The 40 may go either way: 70 | 60 | 70 needs three nodes, and 30 | 100 | 70 two.
  const LoadGraph tied = free_graph({30, 40, 60, 70}, {{0, 1, 1}, {1, 2, 1}, {2, 3, 1}});
  for (const char* name : {"fast", "best", "exact"}) {
    CAPTURE(name);
    CHECK(cluster(name, chain, {100}).cluster_of == Labels{0, 0, 1, 1});
    CHECK(pack_clusters(tied, cluster(name, tied, {100}), 100).nodes == 2);
    CHECK(cluster(name, free_graph({1, 1, 9}, {{0, 1, 0}, {1, 2, 1}}), {9}).clusters == 2);
  }
}

TEST_CASE("the units of load and traffic change nothing") {
  const LoadGraph graph = paper_graph(80, 2);
  LoadGraph scaled = graph;
  for (double& load : scaled.loads) load *= 0x1p23;
  for (auto& edge : scaled.edges) edge.weight *= 0x1p-40;
  for (const auto& name : clustering_algorithms().names()) {
    CAPTURE(name);
    CHECK(cluster(name, graph, {.capacity = 200, .budget = 20'000}).cluster_of ==
          cluster(name, scaled, {.capacity = 200 * 0x1p23, .budget = 20'000}).cluster_of);
  }
}

TEST_CASE("tables that would explode are thinned, at little loss and with a true bound") {
  Random random(6);
  const LoadGraph star = subset_sum_star(200, 2e7, random);
  const double total = std::accumulate(star.loads.begin(), star.loads.end(), 0.0);
  for (const char* name : {"toc", "fast"}) {
    const Partition partition = cluster(name, star, {1e9});
    CHECK(is_valid(star, partition, 1e9));
    CHECK(cut_cost(star, partition) == Approx(total - 1e9).epsilon(0.005));
  }
  for (int trial = 0; trial < 10; ++trial) {
    const LoadGraph small = subset_sum_star(8, 4, random);
    const Solution coarse = forest_solution(TrafficGraph(small, 10), 4, 1);
    CHECK(is_valid(small, numbered(coarse.labels), 10));
    CHECK(coarse.lower_bound <= optimal_cut(small, 10));
  }
}

TEST_CASE("threads change no result") {
  const LoadGraph large = paper_graph(21'000, 3);
  CHECK(cluster("toc", large, {.capacity = 200, .threads = 3}).cluster_of == cluster("toc", large, {200}).cluster_of);
  const LoadGraph graph = paper_graph(200, 3);
  CHECK(cluster("best", graph, {.capacity = 200, .budget = 150'000, .threads = 3}).cluster_of ==
        cluster("best", graph, {.capacity = 200, .budget = 150'000}).cluster_of);
}

TEST_CASE("a chain of 100,000 needs no deep recursion") {
  LoadGraph chain = free_graph({1}, {});
  while (chain.size() < 100'000) chain.edges.push_back({chain.size() - 1, chain.add_vertex(1), 1});
  for (const char* name : {"toc", "gc", "exact"}) CHECK(cut_by(name, chain, {10}) == 9999);
}

TEST_CASE("on the paper's graphs best beats fast, which beats METIS, which beats TOC") {
  std::vector<double> totals;
  for (const char* name : {"best", "fast", "metis", "toc", "gc"}) {
    totals.push_back(0);
    for (int seed = 1; seed <= 6; ++seed) totals.back() += cut_by(name, paper_graph(120, seed), {200});
  }
  CHECK(std::ranges::is_sorted(totals));
  CHECK(totals[1] < 1.08 * totals[0]);
}
