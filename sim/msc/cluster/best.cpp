#include <algorithm>

#include "model/parallel.hpp"
#include "msc/cluster/algorithms.hpp"
#include "msc/cluster/annealing.hpp"
#include "msc/cluster/components.hpp"
#include "msc/cluster/edge_branching.hpp"
#include "msc/cluster/fusion.hpp"
#include "msc/cluster/vertex_branching.hpp"

namespace mscsim {
namespace {

constexpr int most_default_rounds = 2000;
constexpr int fewest_default_rounds = 250;
constexpr double default_search_steps = 2.5e7;
constexpr double default_proof_steps = 2e8;
constexpr int smallest_threaded_search = 100;
constexpr int largest_quick_proof = 45;

// How a wide search spends its rounds. The runs' heats are spread evenly upwards from the coolest.
constexpr double share_for_runs = 0.65;
constexpr int rounds_for_another_run = 70;
constexpr int most_annealing_runs = 24;
constexpr int heats = 6;
constexpr double coolest_heat = 0.8;
constexpr double heat_step = 0.2;
constexpr int rounds_for_another_polish = 40;
constexpr int most_polishing_rounds = 30;
constexpr double polishing_heat = 0.4;

int default_rounds(const TrafficGraph& component, double share) {
  return std::clamp(rounds_within(component, default_search_steps * share), fewest_default_rounds, most_default_rounds);
}

/// Each attempt takes linear time, so large graphs get few.
int attempts_at_ties(const LoadGraph& graph) { return std::clamp(20'000 / std::max(graph.size(), 1), 1, 200); }

/// Spends about `rounds` rounds: most on independent runs, the rest on the graph of the pieces that no run cut.
/// That graph is several times smaller, and holds every run's partition.
Labels search_widely(const TrafficGraph& graph, const Labels& start, int rounds, const ClusteringOptions& options) {
  const int runs = std::clamp(rounds / rounds_for_another_run, 2, most_annealing_runs);
  const int run_rounds = static_cast<int>(share_for_runs * rounds / runs);
  std::vector<Labels> results(runs);
  for_each_in_parallel(runs, graph.size() >= smallest_threaded_search ? options.threads : 1, [&](int run) {
    const double heat = coolest_heat + heat_step * (run % heats);
    results[run] = anneal(graph, start, run_rounds, heat, Random(options.seed, "clustering run", run));
  });

  Labels best = results.front();
  Partition pieces = numbered(best);
  for (const Labels& result : results) {
    best = fuse(graph, best, result);
    pieces = common_pieces(graph, pieces.cluster_of, result);
  }
  const TrafficGraph core = graph.contracted(pieces);
  const double steps_left = static_cast<double>(rounds - runs * run_rounds) * steps_per_round(graph);
  const int core_rounds = std::min(rounds_within(core, steps_left), rounds);
  const Labels core_best =
      anneal(core, contracted_labels(best, pieces), core_rounds, 1, Random(options.seed, "clustering core"));
  const int polish = std::min(rounds / rounds_for_another_polish, most_polishing_rounds);
  return anneal(graph, expanded_labels(core_best, pieces), polish, polishing_heat,
                Random(options.seed, "clustering polish"));
}

Solution best_solution(const TrafficGraph& graph, int table_limit, int rounds, const ClusteringOptions& options) {
  Solution solution = forest_solution(graph, table_limit, options.threads);
  if (solution.optimal) return solution;
  if (graph.size() <= largest_quick_proof) {
    const int warm_up = std::min(rounds, graph.size() / 2);
    solution.improve(graph, anneal(graph, solution.labels, warm_up, 1, Random(options.seed, "clustering")));
    branch_on_vertices(graph, solution, 3 * steps_per_round(graph) * rounds);
    branch_on_edges(graph, solution, 5 * steps_per_round(graph) * rounds);
  }
  if (!solution.optimal) solution.improve(graph, search_widely(graph, solution.labels, rounds, options));
  return solution;
}

}  // namespace

Partition cluster_best(const LoadGraph& graph, const ClusteringOptions& options) {
  return solve_by_component(graph, options, attempts_at_ties(graph), [&](const TrafficGraph& component, double share) {
    const int rounds = options.budget > 0 ? rounds_within(component, static_cast<double>(options.budget) * share)
                                          : default_rounds(component, share);
    return best_solution(component, affordable_table_limit(component.size()), rounds, options);
  });
}

Partition cluster_exact(const LoadGraph& graph, const ClusteringOptions& options) {
  const double budget = options.budget > 0 ? static_cast<double>(options.budget) : default_proof_steps;
  return solve_by_component(graph, options, attempts_at_ties(graph), [&](const TrafficGraph& component, double share) {
    int rounds = default_rounds(component, share);
    if (options.budget > 0) rounds = std::min(rounds, rounds_within(component, budget * share / 2));
    // A larger budget also buys longer tables, without which a forest with many distinct loads has no proof.
    const double affordable = affordable_table_limit(component.size());
    const double table_limit = std::clamp(budget * share / component.size() / 16, affordable, 8 * affordable);
    Solution solution = best_solution(component, static_cast<int>(table_limit), rounds, options);
    const auto steps = static_cast<std::int64_t>(std::min(budget * share, 1e18));
    branch_on_edges(component, solution, steps / 4 * 3);
    branch_on_vertices(component, solution, steps / 4);
    return solution;
  });
}

}  // namespace mscsim
