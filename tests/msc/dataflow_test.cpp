#include "msc/dataflow.hpp"

#include <map>
#include <set>

#include "model/random.hpp"
#include "support/catch.hpp"

using namespace mscsim;

namespace {

/// Operators are drawn from few functions, so that two graphs often have some in common.
Application random_application(Random& random, const std::string& name) {
  Graph graph;
  for (int op = 0, size = random.between(2, 9); op < size; ++op) {
    Operator& added = graph.operators.emplace_back();
    added.id = "op" + std::to_string(op);
    added.function = "f" + std::to_string(random.below(2));
    if (op == 0 || random.below(5) == 0) {
      added.rate = RateSchedule(10.0);
      added.params = std::to_string(op);
      continue;
    }
    added.params = std::to_string(op);
    std::set<int> parents{random.below(op), random.below(op)};
    for (const int parent : parents) graph.edges.push_back({parent, op});
  }
  return {name, std::make_shared<const Graph>(std::move(graph))};
}

/// What an operator computes, spelled out down to its sources.
std::string expression(const Graph& graph, int op) {
  std::multiset<std::string> inputs;
  for (const Edge& edge : graph.edges) {
    if (edge.to == op) inputs.insert(expression(graph, edge.from));
  }
  std::string text = graph.operators[op].function + graph.operators[op].params + "(";
  for (const std::string& input : inputs) text += input + ",";
  return text + ")";
}

auto shape_of(const Dataflow& flow) {
  std::map<OperatorId, std::tuple<std::vector<Input>, std::vector<OperatorId>, std::vector<AppId>>> shape;
  for (const OperatorId id : flow.operators()) shape[id] = {flow[id].inputs, flow[id].consumers, flow[id].users};
  return shape;
}

Application chain(const std::string& name, const std::function<void(Operator&)>& change_middle) {
  Graph graph;
  graph.operators = {{.id = "in", .function = "in", .rate = RateSchedule(10.0)},
                     {.id = "mid", .function = "mid", .cost = 1},
                     {.id = "out", .function = "out"}};
  graph.edges = {{0, 1}, {1, 2}};
  change_middle(graph.operators[1]);
  return {name, std::make_shared<const Graph>(std::move(graph))};
}

}  // namespace

TEST_CASE("merging leaves one operator for each distinct expression, and unmerging restores the graph") {
  Random random(5);
  for (int round = 0; round < 300; ++round) {
    Dataflow flow;
    std::set<std::string> expressions;
    for (int app = 0; app < 4; ++app) {
      const Application application = random_application(random, "app" + std::to_string(app));
      const auto before = shape_of(flow);
      flow.add(AppId{app}, application, true);
      flow.remove(AppId{app});
      REQUIRE(shape_of(flow) == before);
      flow.add(AppId{app}, application, true);
      for (int op = 0; op < count_of(application.graph->operators); ++op)
        expressions.insert(expression(*application.graph, op));
      REQUIRE(flow.operators().size() == expressions.size());
    }
    std::vector<AppId> apps = flow.applications();
    random.shuffle(apps);
    for (const AppId app : apps) flow.remove(app);
    REQUIRE(flow.operators().empty());
  }
}

TEST_CASE("an operator that differs is not shared, and neither is what follows it") {
  Dataflow flow;
  flow.add(AppId{0}, chain("first", [](Operator&) {}), true);
  const auto added = [&](const std::function<void(Operator&)>& change) {
    const Merge merge = flow.add(AppId{1}, chain("second", change), true);
    flow.withdraw(AppId{1});
    return std::pair(merge.added.size(), merge.warnings.empty() ? "" : merge.warnings[0]);
  };
  using Outcome = std::pair<std::size_t, std::string>;
  CHECK(added([](Operator& op) { op.id = "renamed"; }) == Outcome{0, ""});
  CHECK(added([](Operator& op) { op.params = "1"; }) == Outcome{2, ""});
  CHECK(added([](Operator& op) { op.site = "a"; }) == Outcome{2, ""});
  CHECK(added([](Operator& op) { op.share = false; }) == Outcome{2, ""});
  const auto [count, warning] = added([](Operator& op) { op.cost = 2; });
  CHECK(count == 2);
  CHECK_THAT(warning, has_text("differs in cost"));
  CHECK(flow.add(AppId{1}, chain("second", [](Operator&) {}), false).added.size() == 3);
}
