#pragma once

#include <functional>

#include "msc/cluster/traffic_graph.hpp"

namespace mscsim {

/// A valid partition of a component, and what is known of the optimum.
struct Solution {
  Labels labels;
  double lower_bound = 0;
  bool optimal = false;

  /// Takes a partition that is no worse, and notes whether it meets the bound.
  void improve(const TrafficGraph& graph, Labels better);
};

/// Solves a connected graph that no one node holds. `share` is its part of all such graphs, by vertices and edges.
using ComponentSolver = std::function<Solution(const TrafficGraph& component, double share)>;

/// What all the searches have in common: they take components one at a time, then settle ties toward fewer nodes
/// with up to `tie_attempts` tries. A graph whose components each fit a node returns at once.
Partition solve_by_component(const LoadGraph& graph, const ClusteringOptions& options, int tie_attempts,
                             const ComponentSolver& solve);

/// The tree programme on a maximum spanning forest, whose cut is a lower bound for the whole graph.
Solution forest_solution(const TrafficGraph& graph, int table_limit, int threads);

/// The steps that one annealing round counts for.
inline std::int64_t steps_per_round(const TrafficGraph& graph) { return graph.size() + count_of(graph.edges); }

/// The annealing rounds that `steps` pay for.
int rounds_within(const TrafficGraph& graph, double steps);

}  // namespace mscsim
