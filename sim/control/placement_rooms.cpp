#include "control/placement_rooms.hpp"

namespace mscsim {
namespace {

bool confined_to(const PlacementProblem& problem, const PlacementUnit& unit, int site) {
  for (int c = 0; c < count_of(unit.load); ++c) {
    if (unit.load[c] < infinity && problem.choices[c].site != site) return false;
  }
  return true;
}

/// Room on nodes in use is free of charge only as far as the units really fit into its fragments.
/// A site that holds a pinned unit or a neighbour is spared this: later applications will fill a node that is opened
/// there, so leaving for a fragment elsewhere would cost traffic and save almost nothing.
void discount_site(const Books& books, int site, PlacementProblem& problem) {
  SiteRoom& room = problem.sites[site];
  if (room.paid_room == 0) return;
  std::vector<double> loads;
  for (const PlacementUnit& unit : problem.units) {
    double load = infinity;
    for (const EngineOffer& offer : books.platform().sites[site].engines) {
      load = std::min(load, unit.load[books.ledger().choice_of(site, offer.engine)]);
    }
    if (load < infinity && confined_to(problem, unit, site)) return;
    if (load > 0 && load < infinity) loads.push_back(load);
  }
  std::ranges::sort(loads, std::greater<>());
  std::vector<double> nodes = books.ledger().lightest_loads(site, count_of(loads));
  double fitted = 0;
  bool all_fit = true;
  for (const double load : loads) {
    const auto node = std::find_if(nodes.rbegin(), nodes.rend(),
                                   [&](double used) { return fits(used + load, problem.node_capacity); });
    all_fit = all_fit && node != nodes.rend();
    if (node == nodes.rend()) continue;
    *node += load;
    fitted += load;
  }
  if (!all_fit) room.paid_room = std::min(room.paid_room, fitted);
}

}  // namespace

PlacementProblem empty_problem(const Books& books, const PlanRequest& request, bool may_overload) {
  const Ledger& ledger = books.ledger();
  PlacementProblem problem;
  problem.platform = &books.platform();
  problem.may_overload = may_overload;
  problem.node_capacity = books.platform().capacity * request.utilization;
  problem.choices = ledger.choices();
  for (int site = 0; site < count_of(books.platform().sites); ++site) {
    const double paid = books.settings().pack ? ledger.spare(site, problem.node_capacity) : 0;
    const double room = may_overload ? ledger.nodes_up(site) * problem.node_capacity - ledger.load(site)
                                     : paid + ledger.nodes_free(site) * problem.node_capacity;
    problem.sites.push_back({room, paid, ledger.load(site)});
  }
  problem.channel_bandwidth = ledger.bandwidth();
  problem.channel_traffic = ledger.traffic();
  problem.weights = books.settings().objective;
  problem.scales = request.concern->scales;
  return problem;
}

void discount_fragments(const Books& books, PlacementProblem& problem) {
  for (int site = 0; site < count_of(problem.sites); ++site) discount_site(books, site, problem);
}

}  // namespace mscsim
