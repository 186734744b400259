// How fast the placement algorithms are, and how good their plans, on generated workflows. Times are CPU time.
// usage: bench_placement [speed | quality]

#include <fmt/core.h>

#include <ctime>

#include "placement/algorithms.hpp"
#include "support/placement_problems.hpp"

namespace {

using namespace mscsim;

struct Timed {
  Placement placement;
  double seconds = 0;
};

Timed timed(const std::string& name, const Sandbox& box, const PlacementOptions& options = {}, int repeats = 1) {
  const PlacementAlgorithm& algorithm = placement_algorithms().find(name);
  const std::clock_t start = std::clock();
  Timed result;
  for (int i = 0; i < repeats; ++i) result.placement = algorithm(box.problem, options);
  result.seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / repeats;
  if (result.placement.choice_of.empty()) result.placement.cost = infinity;
  return result;
}

/// A hard submission: a chain of units of about a node each, from a running neighbour, on ten sites whose nodes have
/// room left over. The weights are the defaults.
Sandbox submission(int units, int seed) {
  Random random(seed, "submission", units);
  Sandbox box(10, 50, 140);
  for (SiteRoom& site : box.problem.sites) site = {5000, random.uniform(0, 100), 2000};
  box.add(0, 3).replicas = 0;
  for (int u = 1; u <= units; ++u) {
    box.add(random.uniform(60, 140));
    box.connect(u - 1, u, random.uniform(2e4, 1e5));
  }
  box.problem.weights = {{10, 1, 0, 0, 1}};
  box.problem.scales[Dimension::communication] = 5e5 * units;
  box.problem.scales[Dimension::cpu] = units;
  return box;
}

void time_submissions(int units) {
  constexpr int problems = 100;
  double seconds = 0;
  int proven = 0;
  for (int seed = 0; seed < problems; ++seed) {
    const Timed run = timed("auto", submission(units, seed), {}, 10);
    seconds += run.seconds;
    proven += run.placement.proven ? 1 : 0;
  }
  fmt::print("auto       {} clusters, 10 sites: {:.1f} us, {} of {} proven\n", units, seconds / problems * 1e6, proven,
             problems);
}

/// There would be room if all ran on the first engine, but that has slots for only a third of them.
Sandbox short_of_slots() {
  Sandbox box(4, 2, 100, 2);
  for (Choice& choice : box.problem.choices) choice.free_slots = choice.engine == 0 ? 5 : infinity;
  for (int u = 0; u < 60; ++u) box.add(0).load = {10, 16, 10, 16, 10, 16, 10, 16};
  for (int u = 1; u < 60; ++u) box.connect(u - 1, u, 1000);
  return box;
}

void speed() {
  Sandbox ten(5, 1, 1000);  // Nothing is pinned and everything fits, so no algorithm can skip a plan.
  for (int u = 0; u < 10; ++u) ten.add(10);
  ten.problem.flows = random_workflow(10, 2, 1).problem.flows;
  for (const char* name : {"exhaustive", "hbfs"}) {
    const Timed run = timed(name, ten);
    fmt::print("{:<10} 10 operators, 5 sites: {} plans, {:.1f} million a second\n", name, run.placement.examined,
               static_cast<double>(run.placement.examined) / run.seconds / 1e6);
  }
  for (const int units : {1, 2, 3, 4, 5, 6}) time_submissions(units);
  const Timed refusal = timed("auto", short_of_slots(), {}, 10);
  fmt::print("auto       60 clusters that lack efficient slots: {:.1f} us, {} plans\n", refusal.seconds * 1e6,
             refusal.placement.examined);
  const Timed large = timed("auto", random_workflow(1000, 100, 1));
  fmt::print("auto       1000 operators, 100 sites: {:.2f} s, {} plans\n", large.seconds, large.placement.examined);
}

/// For each algorithm: the geometric mean of its cost over the best that any found, and its mean time.
void compare(int operators, int sites, int workflows) {
  struct Outcome {
    double log_ratio = 0;
    double seconds = 0;
    int solved = 0;
    int proven = 0;
  };
  const auto names = placement_algorithms().names();
  std::vector<Outcome> outcomes(names.size());
  for (int seed = 1; seed <= workflows; ++seed) {
    const Sandbox box = random_workflow(operators, sites, seed, 1.15);
    std::vector<Timed> runs;
    double best = infinity;
    for (const std::string& name : names) best = std::min(best, runs.emplace_back(timed(name, box)).placement.cost);
    for (int a = 0; a < count_of(names); ++a) {
      outcomes[a].seconds += runs[a].seconds / workflows;
      if (runs[a].placement.cost == infinity) continue;
      outcomes[a].log_ratio += std::log(runs[a].placement.cost / best);
      outcomes[a].proven += runs[a].placement.proven ? 1 : 0;
      ++outcomes[a].solved;
    }
  }
  fmt::print("{} operators, {} sites, {} workflows\n", operators, sites, workflows);
  for (int a = 0; a < count_of(names); ++a) {
    const auto [log_ratio, seconds, solved, proven] = outcomes[a];
    if (solved == 0) continue;
    fmt::print("  {:<15}{:>7.3f} of the best {:>10.3f} ms  {} solved, {} proven\n", names[a],
               std::exp(log_ratio / solved), seconds * 1e3, solved, proven);
  }
}

void quality() {
  compare(14, 4, 10);
  compare(24, 4, 3);
  compare(80, 8, 2);
  compare(1000, 100, 1);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string which = argc > 1 ? argv[1] : "";
  if (which != "quality") speed();
  if (which != "speed") quality();
}
