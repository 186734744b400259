#include "model/graph.hpp"

#include <functional>
#include <queue>
#include <ranges>

#include "model/partitioning.hpp"
#include "model/windows.hpp"

namespace mscsim {
namespace {

std::vector<std::vector<int>> consumers_by_operator(const Graph& graph) {
  std::vector<std::vector<int>> consumers(graph.operators.size());
  for (const Edge& edge : graph.edges) consumers[edge.from].push_back(edge.to);
  return consumers;
}

double hottest_key_share(const KeySkew& keys) {
  double total = 0;
  for (int rank = 1; rank <= keys.count; ++rank) total += std::pow(rank, -keys.zipf);
  return 1 / total;
}

}  // namespace

int Graph::find(std::string_view id) const {
  for (int op = 0; op < count_of(operators); ++op) {
    if (operators[op].id == id) return op;
  }
  return none;
}

std::vector<int> topological_order(const Graph& graph) {
  if (std::ranges::all_of(graph.edges, [](const Edge& edge) { return edge.from < edge.to; })) {
    const auto as_listed = std::views::iota(0, count_of(graph.operators));
    return {as_listed.begin(), as_listed.end()};
  }
  const auto consumers = consumers_by_operator(graph);
  std::vector<int> missing_inputs(graph.operators.size());
  for (const Edge& edge : graph.edges) ++missing_inputs[edge.to];
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int op = 0; op < count_of(graph.operators); ++op) {
    if (missing_inputs[op] == 0) ready.push(op);
  }
  std::vector<int> order;
  order.reserve(graph.operators.size());
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const int consumer : consumers[order.back()]) {
      if (--missing_inputs[consumer] == 0) ready.push(consumer);
    }
  }
  return order;
}

std::vector<KeySkew> keys_by_operator(const Graph& graph) {
  std::vector<KeySkew> keys(graph.operators.size());
  for (const Edge& edge : graph.edges) keys[edge.to] = more_skewed(keys[edge.to], edge.keys);
  return keys;
}

std::vector<double> input_rates(const Graph& graph, double time) {
  std::vector<std::vector<const Edge*>> outputs(graph.operators.size());
  for (const Edge& edge : graph.edges) outputs[edge.from].push_back(&edge);
  const auto keys = keys_by_operator(graph);
  std::vector<double> rates(graph.operators.size());
  for (const int position : topological_order(graph)) {
    const Operator& op = graph.operators[position];
    if (op.rate) rates[position] = op.rate->rate_at(time);
    const double emitted = rates[position] * selectivity_at(op, keys[position], rates[position]);
    for (const Edge* edge : outputs[position])
      rates[edge->to] += emitted * copies(edge->partitioning, graph.operators[edge->to].parallelism);
  }
  return rates;
}

KeySkew more_skewed(const KeySkew& a, const KeySkew& b) {
  if (b.count == 0 || a == b) return a;
  if (a.count == 0) return b;
  return hottest_key_share(a) >= hottest_key_share(b) ? a : b;
}

}  // namespace mscsim
