#include <map>
#include <set>

#include "model/id_set.hpp"
#include "model/random.hpp"
#include "model/sparse_table.hpp"
#include "support/catch.hpp"

using namespace mscsim;

TEST_CASE("a sparse table holds what a map would, and its items stay where they are") {
  Random random(3);
  SparseTable<OperatorId, int> table;
  std::map<OperatorId, const int*> addresses;
  for (int step = 0; step < 3000; ++step) {
    const OperatorId id{step / 10 + random.below(20)};
    REQUIRE(table.has(id) == addresses.contains(id));
    if (addresses.erase(id) == 1) {
      table.erase(id);
    } else {
      addresses[id] = &table.emplace(id, 7 * number(id));
    }
  }
  std::vector<OperatorId> ids;
  for (const auto& [id, address] : addresses) {
    ids.push_back(id);
    CHECK(&table[id] == address);
    CHECK(table[id] == 7 * number(id));
  }
  CHECK(table.ids() == ids);
}

TEST_CASE("an id set gives what a set would, and is then empty") {
  Random random(4);
  IdSet<NodeId> gathered;
  for (int round = 0; round < 20; ++round) {
    std::set<NodeId> expected;
    for (int step = random.below(30); step > 0; --step)
      gathered.insert(*expected.insert(NodeId{random.below(25)}).first);
    CHECK(gathered.take() == std::vector<NodeId>(expected.begin(), expected.end()));
  }
}
