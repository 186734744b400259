#include "control/state/ledger.hpp"

#include "model/random.hpp"
#include "support/catch.hpp"

using namespace mscsim;

TEST_CASE("the ledger lists the nodes that are up as sorting them afresh would") {
  constexpr int nodes = 12;
  Experiment experiment;
  experiment.platform.capacity = 20;
  experiment.platform.sites = {{.name = "a", .nodes = nodes}};
  const NodeLayout layout(experiment);
  Ledger ledger(experiment, layout);
  std::vector<double> loads(nodes);  // Of each node's one tenant, or 0.
  std::vector<bool> up(nodes, true);
  Random random(2);
  for (int step = 0; step < 5000; ++step) {
    const int node = random.below(nodes);
    const double before = loads[node];
    if (random.below(8) == 0) {
      ledger.set_up(NodeId{node}, up[node] = random.below(4) > 0);
    } else if (before == 0) {
      ledger.add(NodeId{node}, OperatorId{node}, {loads[node] = random.between(1, 6)});
    } else if (random.below(6) == 0) {
      ledger.remove(NodeId{node}, OperatorId{node}, {std::exchange(loads[node], 0)});
    } else {
      ledger.change_load(NodeId{node}, before, loads[node] = random.between(1, 6));
    }
    if (random.below(3) > 0) continue;

    std::set<std::pair<double, NodeId>> in_use;
    std::set<NodeId> free;
    for (int each = 0; each < nodes; ++each) {
      if (up[each] && loads[each] > 0) in_use.emplace(loads[each], NodeId{each});
      if (up[each] && loads[each] == 0) free.insert(NodeId{each});
    }
    REQUIRE(std::ranges::equal(ledger.listing(0).in_use, in_use));
    REQUIRE(ledger.listing(0).free == free);
  }
}
