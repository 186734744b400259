#include <memory>
#include <set>
#include <unordered_set>

#include "model/random.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

/// A plan worth going on from, as one migration from a plan that has been expanded.
struct Lead {
  Score score;
  std::uint64_t hash = 0;
  std::shared_ptr<const Choices> parent;
  int block = 0;
  int choice = 0;

  bool operator<(const Lead& other) const { return std::tie(score, hash) < std::tie(other.score, other.hash); }
};

/// Plans hash to the exclusive or of these, so a migration changes the hash in constant time.
std::uint64_t key_of(int block, int choice) { return Random((std::uint64_t{1} << 32U) * block + choice)(); }

/// The terms, by dimension, that can change when `block` moves between the sites `a` and `b`.
ByDimension costs_around(const Plan& plan, const Lists<int>& flows, int block, int a, int b) {
  const Space& space = plan.space();
  const PlacementProblem& problem = space.problem;
  ByDimension costs;
  const auto add_site = [&](int site) { add_site_costs(problem, site, plan.load(site), plan.occupied(site), costs); };
  for (const int u : space.units[block]) add_unit_costs(problem, problem.units[u], plan[block], costs);
  for (const int f : flows[block]) {
    const PlacementFlow& flow = problem.flows[f];
    add_flow_costs(problem, flow, plan[space.block_of[flow.from]], plan[space.block_of[flow.to]], costs);
  }
  if (problem.platform->broker_costs_work()) {
    for (int site = 0; site < count_of(problem.sites); ++site) add_site(site);
  } else {
    add_site(a);
    if (b != a) add_site(b);
  }
  costs[Dimension::throughput] = plan.unserved();
  return costs;
}

bool improves_a_dimension(const Space& space, const ByDimension& before, const ByDimension& after) {
  for (int d = 0; d < dimension_count; ++d) {
    if (space.prices.values[d] * (before.values[d] - after.values[d]) > space.resolution) return true;
  }
  return false;
}

/// Examines every migration from a lead, and returns those that improve a dimension and break no more constraints.
std::vector<Lead> follow(const Lead& lead, const Lists<int>& flows, Search& search, Plan& plan) {
  const Space& space = plan.space();
  plan.become(*lead.parent);
  plan.move(lead.block, lead.choice);
  const auto parent = std::make_shared<const Choices>(plan.choices());
  std::vector<Lead> leads;
  for (int b = 0; b < space.free; ++b) {
    const int was = plan[b];
    for (const int choice : space.options[b]) {
      if (choice == was || search.spent()) continue;
      const auto costs = [&] { return costs_around(plan, flows, b, space.site_of(was), space.site_of(choice)); };
      plan.move(b, choice);
      const Score score = search.examine(plan);
      if (score.violation > lead.score.violation) continue;
      const ByDimension after = costs();
      plan.move(b, was);
      if (score.violation < lead.score.violation || improves_a_dimension(space, costs(), after)) {
        leads.push_back({score, lead.hash ^ key_of(b, was) ^ key_of(b, choice), parent, b, choice});
      }
    }
    plan.move(b, was);
  }
  return leads;
}

}  // namespace

bool heuristic_sky(Search& search) {
  constexpr int leads_a_round = 4;
  const Space& space = search.space();
  const double migrations = space.migrations();
  search.default_budget(std::min(2000 * migrations, 5e6));
  start_near_sources(search);
  const Lists<int> flows = space.flows_by_block();

  std::set<Lead> open{{search.score(), 0, std::make_shared<const Choices>(search.best()), 0, search.best()[0]}};
  std::unordered_set<std::uint64_t> followed;
  while (!open.empty() && !search.spent()) {
    std::vector<Lead> round;
    while (!open.empty() && count_of(round) < leads_a_round) {
      round.push_back(std::move(open.extract(open.begin()).value()));
      followed.insert(round.back().hash);
    }
    std::vector<std::vector<Lead>> found(round.size());
    search.in_parallel(std::vector(round.size(), migrations),
                       [&](int i, Search& part, Plan& plan) { found[i] = follow(round[i], flows, part, plan); });
    for (auto& leads : found) {
      for (Lead& lead : leads) {
        if (!followed.contains(lead.hash)) open.insert(std::move(lead));
      }
    }
    // The budget will never reach the worst leads.
    while (count_of(open) > 1 + static_cast<double>(search.left()) / migrations) open.erase(std::prev(open.end()));
  }
  return false;
}

}  // namespace mscsim::placing
