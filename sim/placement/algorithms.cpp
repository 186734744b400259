#include "placement/algorithms.hpp"

#include "placement/search/strategies.hpp"

namespace mscsim {

Registry<PlacementAlgorithm>& placement_algorithms() {
  const auto by = [](placing::Strategy strategy) -> PlacementAlgorithm {
    return [strategy](const PlacementProblem& problem, const PlacementOptions& options) {
      return placing::solve(problem, options, strategy);
    };
  };
  static Registry<PlacementAlgorithm> registry(
      "placement algorithm",
      {
          {"auto", "Branch and bound on small problems, annealing on large ones", by(placing::automatic)},
      });
  return registry;
}

}  // namespace mscsim
