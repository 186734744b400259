// The whole mscsim command line, with a clustering and a placement algorithm of our own.
#include "cli/command.hpp"
#include "msc/clustering.hpp"
#include "placement/algorithms.hpp"
#include "placement/objective.hpp"

using namespace mscsim;

/// Fills one cluster after another, in the order of the vertices.
Partition cluster_in_order(const LoadGraph& graph, const ClusteringOptions& options) {
  Partition partition;
  double load = 0;
  int pin = none;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    const bool pins_agree = pin == none || graph.pins[vertex] == none || pin == graph.pins[vertex];
    if (vertex == 0 || !pins_agree || !fits(load + graph.loads[vertex], options.capacity)) {
      ++partition.clusters;
      load = 0;
      pin = none;
    }
    load += graph.loads[vertex];
    if (graph.pins[vertex] != none) pin = graph.pins[vertex];
    partition.cluster_of.push_back(partition.clusters - 1);
  }
  return partition;
}

/// Gives each unit the last site and engine that it may use and that has room.
Placement place_last_fit(const PlacementProblem& problem, const PlacementOptions& /*options*/) {
  std::vector<SiteRoom> sites = problem.sites;
  Assignment choices;
  for (const PlacementUnit& unit : problem.units) {
    int choice = count_of(problem.choices) - 1;
    while (choice > 0 && !(unit.load[choice] <= sites[problem.choices[choice].site].room)) --choice;
    sites[problem.choices[choice].site].room -= unit.load[choice];
    choices.push_back(choice);
  }
  const auto broken = broken_constraints(problem, choices);
  if (!broken.empty()) return {.obstacle = broken.front()};
  const PlanEvaluation evaluation = evaluate_plan(problem, choices);
  return {.choice_of = choices, .costs = evaluation.costs, .cost = evaluation.cost, .examined = 1};
}

int main(int argc, char** argv) {
  clustering_algorithms().add({"in-order", "Fills one cluster after another", cluster_in_order});
  placement_algorithms().add({"last-fit", "The last site that has room", place_last_fit});
  return run_command_line(argc, argv);
}
