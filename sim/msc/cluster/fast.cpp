#include "msc/cluster/algorithms.hpp"
#include "msc/cluster/annealing.hpp"
#include "msc/cluster/components.hpp"

namespace mscsim {

Partition cluster_fast(const LoadGraph& graph, const ClusteringOptions& options) {
  constexpr int table_limit = 256;
  constexpr int most_rounds = 6;
  return solve_by_component(graph, options, 1, [&](const TrafficGraph& component, double share) {
    Solution solution = forest_solution(component, table_limit, options.threads);
    if (solution.optimal) return solution;
    const int rounds = options.budget > 0 ? rounds_within(component, static_cast<double>(options.budget) * share)
                                          : std::clamp(component.size() / 5, 2, most_rounds);
    solution.improve(component, anneal(component, solution.labels, rounds, 1, Random(options.seed, "clustering")));
    return solution;
  });
}

}  // namespace mscsim
