#include "model/random.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {

bool single_site(Search& search) {
  const Space& space = search.space();
  // Of equally good sites, the one that the first operator prefers wins.
  std::vector<int> sites;
  for (const int choice : space.options[0]) sites.push_back(space.site_of(choice));
  for (int site = 0; site < count_of(space.problem.sites); ++site) sites.push_back(site);
  std::vector<bool> tried(space.problem.sites.size());
  std::vector<int> there;
  for (const int site : sites) {
    if (tried[site] || (search.spent() && !search.best().empty())) continue;
    tried[site] = true;
    Plan plan(space);
    int hosted = 0;
    for (int b = 0; b < space.free; ++b) {
      there.clear();
      std::ranges::copy_if(space.options[b], std::back_inserter(there),
                           [&](int c) { return space.site_of(c) == site; });
      assign_first_fit(plan, b, there.empty() ? space.options[b] : there);
      hosted += there.empty() ? 0 : 1;
    }
    if (hosted > 0) search.examine(plan);
  }
  return false;
}

bool round_robin(Search& search) {
  const Space& space = search.space();
  // Nothing is remembered between applications, so the turn starts where there is most room.
  const auto& sites = space.problem.sites;
  int turn = static_cast<int>(std::ranges::max_element(sites, {}, &SiteRoom::room) - sites.begin());
  Plan plan(space);
  for (int b = 0; b < space.free; ++b) {
    std::vector<int> choices(space.options[b].begin(), space.options[b].end());
    std::ranges::sort(choices, {},
                      [&](int c) { return std::pair((space.site_of(c) + sites.size() - turn) % sites.size(), c); });
    assign_where_room(plan, b, choices);
    turn = (space.site_of(plan[b]) + 1) % count_of(sites);
  }
  offer_repaired(search, plan);
  return false;
}

bool at_random(Search& search) {
  const Space& space = search.space();
  // The name keeps applications that are placed with one seed from all drawing the same sites.
  Random random(search.seed(), space.problem.units[space.units[0][0]].name);
  Plan plan(space);
  for (int b = 0; b < space.free; ++b) {
    std::vector<int> choices(space.options[b].begin(), space.options[b].end());
    random.shuffle(choices);
    assign_where_room(plan, b, choices);
  }
  offer_repaired(search, plan);
  return false;
}

bool nearest_source(Search& search) {
  start_near_sources(search);
  return false;
}

}  // namespace mscsim::placing
