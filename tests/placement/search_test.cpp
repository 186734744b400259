#include <functional>

#include "placement/algorithms.hpp"
#include "placement/objective.hpp"
#include "support/catch.hpp"
#include "support/placement_problems.hpp"

namespace mscsim {
namespace {

Placement place(const std::string& algorithm, const Sandbox& box, const PlacementOptions& options = {}) {
  return placement_algorithms().find(algorithm)(box.problem, options);
}

/// The least cost of a feasible plan, pricing every assignment from scratch.
double brute_force(const PlacementProblem& problem) {
  Assignment plan(problem.units.size());
  const std::function<double(int)> least_from = [&](int unit) {
    if (unit == count_of(plan)) {
      const PlanEvaluation evaluation = evaluate_plan(problem, plan);
      return evaluation.feasible ? evaluation.cost : infinity;
    }
    double least = infinity;
    for (plan[unit] = 0; plan[unit] < count_of(problem.choices); ++plan[unit])
      least = std::min(least, least_from(unit + 1));
    return least;
  };
  return least_from(0);
}

TEST_CASE("the exact algorithms match brute force under random weights and constraints") {
  int feasible = 0;
  for (int seed = 0; seed < 600; ++seed) {
    const Sandbox box = random_tangle(seed);
    const double optimum = brute_force(box.problem);
    feasible += optimum < infinity ? 1 : 0;
    for (const std::string algorithm : {"exhaustive", "astar", "hbfs", "auto"}) {
      CAPTURE(seed, algorithm);
      const Placement found = place(algorithm, box);
      REQUIRE(found.choice_of.empty() == (optimum == infinity));
      REQUIRE(found.obstacle.empty() == (optimum < infinity));
      REQUIRE((found.proven || algorithm == "auto"));
      if (optimum < infinity) REQUIRE(found.cost == Approx(optimum).epsilon(1e-8).margin(1e-8));
    }
  }
  CHECK(feasible > 300);
  CHECK(feasible < 580);
}

}  // namespace
}  // namespace mscsim
