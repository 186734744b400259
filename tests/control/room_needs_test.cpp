#include "control/planning/room_needs.hpp"

#include "model/random.hpp"
#include "support/catch.hpp"

using namespace mscsim;

namespace {

constexpr int nodes_a_site = 2;

/// Tries every node for every need.
bool packs(std::vector<RoomNeeds::Need> needs, std::vector<double> gaps) {
  if (needs.empty()) return true;
  const RoomNeeds::Need need = needs.back();
  needs.pop_back();
  for (int node = 0; node < count_of(gaps); ++node) {
    if (gaps[node] < need.load || (need.site != none && need.site != node / nodes_a_site)) continue;
    gaps[node] -= need.load;
    if (packs(needs, gaps)) return true;
    gaps[node] += need.load;
  }
  return false;
}

}  // namespace

TEST_CASE("the test of gaps never refuses what brute force packs, and refuses most of what it cannot") {
  Experiment experiment;
  experiment.platform.capacity = 20;
  experiment.platform.sites = {{.name = "a", .nodes = nodes_a_site}, {.name = "b", .nodes = nodes_a_site}};
  const NodeLayout layout(experiment);
  Random random(8);
  int impossible = 0;
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    Ledger ledger(experiment, layout);
    std::vector<double> gaps;
    std::vector<RoomNeeds::Need> needs;
    for (int node = 0; node < layout.total(); ++node) {
      const double others = random.below(6) == 0 ? 0 : random.between(5, 18);
      if (others > 0) ledger.add(NodeId{node}, OperatorId{node}, {others});
      gaps.push_back(20 - others);
    }
    for (int fresh = random.between(1, 5); fresh > 0; --fresh) {
      needs.push_back({1.0 * random.between(1, 12), random.below(4) == 0 ? random.below(2) : none});
    }
    const Occupancy nodes(ledger);
    const bool may_fit = RoomNeeds(needs, 1).may_fit(free_room(nodes, 1), nodes);
    if (packs(needs, gaps)) {
      REQUIRE(may_fit);
    } else {
      ++impossible;
      refused += may_fit ? 0 : 1;
    }
  }
  CHECK(impossible > 300);
  CHECK(refused > 0.9 * impossible);
}
