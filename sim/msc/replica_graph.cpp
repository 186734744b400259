#include "msc/replica_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "msc/split.hpp"

namespace mscsim {
namespace {

constexpr double most_replicas = 5e6;
constexpr double most_replica_streams = 5e6;

double when_all_have_started(const Graph& graph) {
  double time = 0;
  for (const Operator& op : graph.operators) {
    if (!op.rate) continue;
    const auto first = std::ranges::find_if(op.rate->steps(), [](const RateStep& step) { return step.rate > 0; });
    if (first != op.rate->steps().end()) time = std::max(time, first->time);
  }
  return time;
}

std::vector<int> numbered_pins(const Graph& graph) {
  std::unordered_set<std::string_view> engines;
  for (const Operator& op : graph.operators) {
    if (!op.engine.empty()) engines.insert(op.engine);
  }
  using Place = std::pair<std::string_view, std::string_view>;
  std::map<Place, int> numbers{{Place(), none}};
  std::vector<int> pins;
  pins.reserve(graph.operators.size());
  for (const Operator& op : graph.operators) {
    const Place place(op.site, engines.size() > 1 ? op.engine : std::string_view());
    pins.push_back(numbers.emplace(place, count_of(numbers) - 1).first->second);
  }
  return pins;
}

/// A run of '#' that no id contains.
std::string replica_separator(const Graph& graph) {
  std::string separator = "#";
  for (const Operator& op : graph.operators) {
    while (op.id.find(separator) != std::string::npos) separator += '#';
  }
  return separator;
}

void add_streams(const Graph& graph, const std::vector<double>& rates, const std::vector<double>& shares,
                 const std::vector<int>& starts, LoadGraph& replicas) {
  double streams = 0;
  double traffic = 0;
  for (const Edge& edge : graph.edges) {
    const double weight = rates[edge.from] * graph.operators[edge.from].selectivity * edge.record_size;
    traffic += weight;
    if (!std::isfinite(traffic)) throw InputError(edge.where, "the traffic is too large to add up; check the rates");
    streams += (starts[edge.from + 1] - starts[edge.from]) * (starts[edge.to + 1] - starts[edge.to]);
    if (streams > most_replica_streams) {
      throw InputError(edge.where, fmt::format("splitting makes over {:.0f} streams between replicas; check the loads "
                                               "and the capacity",
                                               most_replica_streams));
    }
    for (int from = starts[edge.from]; from < starts[edge.from + 1]; ++from) {
      for (int to = starts[edge.to]; to < starts[edge.to + 1]; ++to) {
        replicas.edges.push_back({from, to, weight * shares[from] * shares[to]});
      }
    }
  }
}

}  // namespace

ReplicaGraph split_graph(const Graph& graph, double capacity, SplitMode mode) {
  const auto rates = input_rates(graph, when_all_have_started(graph));
  const auto pins = numbered_pins(graph);
  const std::string separator = replica_separator(graph);
  std::vector<KeySkew> keys(graph.operators.size());
  for (const Edge& edge : graph.edges) keys[edge.to] = more_skewed(keys[edge.to], edge.keys);

  ReplicaGraph replicas;
  std::vector<double> all_shares;
  std::vector<int> starts{0};
  for (int position = 0; position < count_of(graph.operators); ++position) {
    const Operator& op = graph.operators[position];
    const double load = op.load_at(rates[position]);
    if (!std::isfinite(load)) {
      throw InputError(op.where, fmt::format("the load of '{}' is too large to hold; check its cost and rate", op.id));
    }
    const auto shares = split_shares(op, load, capacity, mode, keys[position]);
    for (int index = 0; index < count_of(shares); ++index) {
      replicas.graph.add_vertex(load * shares[index], pins[position]);
      replicas.operator_of.push_back(position);
      replicas.names.push_back(shares.size() == 1 ? op.id : fmt::format("{}{}{}", op.id, separator, index));
      all_shares.push_back(shares[index]);
    }
    starts.push_back(replicas.graph.size());
    if (starts.back() > most_replicas) {
      throw InputError(op.where, fmt::format("splitting makes over {:.0f} replicas; check the loads and the capacity",
                                             most_replicas));
    }
  }
  add_streams(graph, rates, all_shares, starts, replicas.graph);
  return replicas;
}

}  // namespace mscsim
