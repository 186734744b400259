#include "workload/generator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/catch.hpp"

using namespace mscsim;

namespace {

/// Each operator's function and properties, with those of its input edges.
std::vector<std::string> signatures(const Graph& graph) {
  std::vector<std::string> all;
  all.reserve(graph.operators.size());
  for (const Operator& op : graph.operators)
    all.push_back(fmt::format("{} {} {}", op.function, op.cost, op.selectivity));
  for (const Edge& edge : graph.edges) {
    all[edge.to] += fmt::format(" <{} {}", graph.operators[edge.from].function, edge.record_size);
  }
  return all;
}

int common_functions(const Graph& a, const Graph& b) {
  std::set<std::string> functions;
  for (const Graph* graph : {&a, &b}) {
    for (const Operator& op : graph->operators) functions.insert(op.function);
  }
  return count_of(a.operators) + count_of(b.operators) - count_of(functions);
}

int common_prefix(const Graph& a, const Graph& b) {
  const auto first = signatures(a);
  const auto second = signatures(b);
  return static_cast<int>(std::ranges::mismatch(first, second).in1 - first.begin());
}

}  // namespace

TEST_CASE("a generated graph has the loads, weights and parents asked for") {
  for (const int size : {1, 2, 3, 20, 100}) {
    const Graph graph = generate_similar_graph({.size = size, .weight = {1, 2}, .seed = 9}, size);
    REQUIRE(count_of(graph.operators) == size);
    const auto rates = input_rates(graph, 0);
    std::set<std::pair<int, int>> pairs;
    std::vector<int> inputs(size);
    std::vector<int> outputs(size);
    for (const Edge& edge : graph.edges) {
      const double weight = rates[edge.from] * graph.operators[edge.from].selectivity * edge.record_size;
      REQUIRE((edge.from < edge.to && weight >= 1 && weight <= 2 && pairs.emplace(edge.from, edge.to).second));
      ++inputs[edge.to];
      ++outputs[edge.from];
    }
    for (int op = 0; op < size; ++op) {
      const double load = graph.operators[op].load_at(rates[op]);
      REQUIRE((load == Approx(std::round(load)) && load > 0.5 && load < 20.5));
      REQUIRE(graph.operators[op].rate.has_value() == (inputs[op] == 0));
      REQUIRE((size == 1 || inputs[op] + outputs[op] > 0));
    }
  }
  // About 50 of the operators are sources, and the others have two parents on average.
  CHECK(generate_graph({.size = 2500, .parents = {1, 3}}).edges.size() == Approx(4900).epsilon(0.03));
}

TEST_CASE("a similar graph shares exactly its prefix with the first") {
  for (const double similarity : {0.0, 0.05, 0.5, 0.9, 1.0}) {
    const GeneratorSettings settings{.size = 100, .similarity = {similarity, similarity}};
    const Graph first = generate_graph({.size = 100});
    const Graph second = generate_similar_graph(settings, 1);
    const int shared = static_cast<int>(std::lround(100 * similarity));
    CHECK(common_prefix(first, second) == shared);
    CHECK(common_functions(first, second) == shared);
    CHECK(common_functions(second, generate_similar_graph(settings, 2)) == shared);
  }
}

TEST_CASE("a seed repeats its graph, and families share nothing") {
  CHECK(signatures(generate_graph({})) == signatures(generate_graph({})));
  CHECK(common_functions(generate_graph({}), generate_graph({.seed = 2})) == 0);
  CHECK(common_functions(generate_graph({}), generate_graph({.load = {1, 21}})) == 0);
}

TEST_CASE("impossible generator settings are refused by name") {
  CHECK_THROWS_WITH(generate_graph({.size = 0}), has_text("size"));
  CHECK_THROWS_WITH(generate_graph({.similarity = {0.5, 1.5}}), has_text("similarity"));
  CHECK_THROWS_WITH(generate_graph({.load = {5, 1}}), has_text("load"));
  CHECK_THROWS_WITH(generate_graph({.weight = {0, std::nan("")}}), has_text("weight"));
  CHECK_THROWS_WITH(generate_graph({.parents = {0, 2}}), has_text("parents"));
}
