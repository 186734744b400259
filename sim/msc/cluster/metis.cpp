#include <metis.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <stdexcept>

#include "msc/cluster/algorithms.hpp"
#include "msc/cluster/components.hpp"

namespace mscsim {
namespace {

/// Parts are asked for with this much room to spare on average, which METIS may use as imbalance. It cuts less
/// than with 3 % or 10 %, and packing wins the room back.
constexpr double metis_slack = 0.2;
/// METIS adds loads and weights up in 32 bits, so each kind is scaled to this total.
constexpr double metis_total = 1e8;

Labels metis_parts(const TrafficGraph& graph, std::uint64_t seed) {
  const double load = std::accumulate(graph.loads.begin(), graph.loads.end(), 0.0);
  if (fits(load, graph.capacity)) return Labels(graph.size());
  const double traffic = graph.cut(singletons(graph.size()));
  const auto scaled = [](double share) { return std::max(idx_t{1}, static_cast<idx_t>(share * metis_total)); };
  std::vector<idx_t> starts{0};
  std::vector<idx_t> neighbours;
  std::vector<idx_t> weights;
  std::vector<idx_t> loads;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    for (const auto& [other, weight] : graph.neighbours[vertex]) {
      neighbours.push_back(other);
      weights.push_back(scaled(weight / traffic));
    }
    starts.push_back(count_of(neighbours));
    loads.push_back(scaled(graph.loads[vertex] / load));
  }

  idx_t vertices = graph.size();
  idx_t constraints = 1;
  auto parts = static_cast<idx_t>(std::min<double>(nodes_for(load * (1 + metis_slack), graph.capacity), vertices));
  auto imbalance = static_cast<real_t>(std::max(parts * graph.capacity / load, 1.001));
  std::array<idx_t, METIS_NOPTIONS> settings{};
  METIS_SetDefaultOptions(settings.data());
  settings[METIS_OPTION_SEED] = static_cast<idx_t>(seed % INT32_MAX);
  idx_t cut = 0;
  std::vector<idx_t> part_of(vertices);

  static std::mutex one_at_a_time;  // METIS draws from the C library's global generator.
  const std::scoped_lock lock(one_at_a_time);
  const int status =
      METIS_PartGraphKway(&vertices, &constraints, starts.data(), neighbours.data(), loads.data(), nullptr,
                          weights.data(), &parts, nullptr, &imbalance, settings.data(), &cut, part_of.data());
  if (status != METIS_OK) throw std::runtime_error("METIS failed with status " + std::to_string(status));
  return {part_of.begin(), part_of.end()};
}

}  // namespace

Partition cluster_metis(const LoadGraph& graph, const ClusteringOptions& options) {
  Partition partition = solve_by_component(graph, options, 1, [&](const TrafficGraph& component, double /*share*/) {
    return Solution{repaired(component, heaviest_first(component.edges), metis_parts(component, options.seed))};
  });
  partition.lower_bound.reset();
  return partition;
}

}  // namespace mscsim
