#include "runtime/fluid/worklist.hpp"

#include <set>

#include "model/random.hpp"
#include "support/catch.hpp"

using namespace mscsim;

TEST_CASE("a worklist gives each running operator that was added once, and after its producers") {
  constexpr int count = 30;
  Random random(6);
  for (int round = 0; round < 200; ++round) {
    FluidOperators operators;
    Worklist worklist(operators);
    std::vector<std::vector<Input>> inputs(count);
    for (int op = 0; op < count; ++op) {
      for (int left = op == 0 ? 0 : random.below(3); left > 0; --left)
        inputs[op].push_back({.from = OperatorId{random.below(op)}});
      operators.emplace(OperatorId{op});
      worklist.introduce(OperatorId{op}, inputs[op]);
    }
    std::set<OperatorId> due;
    for (int left = count; left > 0; --left) worklist.add(*due.insert(OperatorId{random.below(count)}).first);
    // The last has no consumers, so it may stop.
    operators.erase(OperatorId{count - 1});
    due.erase(OperatorId{count - 1});

    while (const auto id = worklist.take()) {
      REQUIRE(due.erase(*id) == 1);
      for (const Input& input : inputs[number(*id)]) REQUIRE(!due.contains(input.from));
    }
    CHECK(due.empty());
  }
}
