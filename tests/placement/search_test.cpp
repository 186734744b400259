#include <functional>

#include "placement/algorithms.hpp"
#include "placement/objective.hpp"
#include "placement/obstacle.hpp"
#include "placement/scales.hpp"
#include "placement/search/counter.hpp"
#include "support/catch.hpp"
#include "support/placement_problems.hpp"

namespace mscsim {
namespace {

Placement place(const std::string& algorithm, const Sandbox& box, const PlacementOptions& options = {}) {
  return placement_algorithms().find(algorithm)(box.problem, options);
}

/// The least cost of a feasible plan, pricing every assignment from scratch.
double brute_force(const PlacementProblem& problem) {
  Assignment plan(problem.units.size());
  const std::function<double(int)> least_from = [&](int unit) {
    if (unit == count_of(plan)) {
      const PlanEvaluation evaluation = evaluate_plan(problem, plan);
      return evaluation.feasible ? evaluation.cost : infinity;
    }
    double least = infinity;
    for (plan[unit] = 0; plan[unit] < count_of(problem.choices); ++plan[unit])
      least = std::min(least, least_from(unit + 1));
    return least;
  };
  return least_from(0);
}

TEST_CASE("the exact algorithms match brute force under random weights and constraints") {
  int feasible = 0;
  for (int seed = 0; seed < 600; ++seed) {
    const Sandbox box = random_tangle(seed);
    const double optimum = brute_force(box.problem);
    feasible += optimum < infinity ? 1 : 0;
    for (const std::string algorithm : {"exhaustive", "astar", "hbfs", "auto"}) {
      CAPTURE(seed, algorithm);
      const Placement found = place(algorithm, box);
      REQUIRE(found.choice_of.empty() == (optimum == infinity));
      REQUIRE(found.obstacle.empty() == (optimum < infinity));
      REQUIRE((found.proven || algorithm == "auto"));
      if (optimum < infinity) REQUIRE(found.cost == Approx(optimum).epsilon(1e-8).margin(1e-8));
    }
  }
  CHECK(feasible > 300);
  CHECK(feasible < 580);
}

TEST_CASE("every algorithm gives a feasible plan at its true cost, and never one below the optimum") {
  for (int seed = 1000; seed < 1150; ++seed) {
    const Sandbox box = random_tangle(seed);
    const double optimum = brute_force(box.problem);
    for (const std::string& algorithm : placement_algorithms().names()) {
      CAPTURE(seed, algorithm);
      const Placement found = place(algorithm, box, {.budget = 200});
      if (found.choice_of.empty()) {
        REQUIRE_FALSE(found.obstacle.empty());
        REQUIRE((optimum == infinity || algorithm == "single-site"));
        continue;
      }
      REQUIRE(broken_constraints(box.problem, found.choice_of).empty());
      REQUIRE(found.cost >= optimum - 1e-8);
      if (found.proven) REQUIRE(found.cost == Approx(optimum).margin(1e-8));
    }
  }
}

TEST_CASE("a plan priced move by move costs what it does from scratch, and exactly the same by any path") {
  for (int seed = 0; seed < 300; ++seed) {
    const Sandbox box = random_tangle(seed);
    if (place("exhaustive", box).choice_of.empty()) continue;
    const placing::Space space(box.problem);
    placing::Plan plan(space);
    Random random(seed);
    for (int step = 0; step < 40 && space.free > 0; ++step) {
      const int block = step < space.free ? step : random.below(space.free);
      plan.move(block, space.options[block][random.below(count_of(space.options[block]))]);
      if (step + 1 < space.free) continue;
      Assignment choice_of;
      for (const int b : space.block_of) choice_of.push_back(plan[b]);
      const PlanEvaluation expected = evaluate_plan(box.problem, choice_of);
      placing::Plan direct(space);
      direct.become(plan.choices());
      CAPTURE(seed, step);
      if (expected.feasible) REQUIRE(plan.score().cost == Approx(expected.cost).epsilon(1e-9).margin(1e-8));
      REQUIRE(plan.score().feasible() == expected.feasible);
      REQUIRE((plan.score() == direct.score()));
    }
  }
}

TEST_CASE("each dimension is what arithmetic gives") {
  Sandbox box(2, 4, 100, 2);
  box.platform->engines[1] = {"slow", 1, 0.5, {}, 1000};
  box.platform->broker = {0.005, 0.01};
  box.platform->sites[0] = {"a", 4, 1e9, 0, infinity, 2, 0.09, 100, 300};
  box.platform->sites[1] = {"b", 4, 1e9, 0, infinity, 3, 0, 50, 150};
  box.route();
  box.problem.sites[0].paid_room = 30;
  box.add(120).delay[0] = 0.001;
  PlacementUnit& moved = box.add(40);
  moved.replicas = 2;
  moved.memory = 500;
  moved.current = 0;
  moved.move_price = {0, 0, 0, 7};
  box.connect(0, 1, 1e6);  // 1,000 records a second, so the broker adds a load of 10 at each end.

  const PlanEvaluation plan = evaluate_plan(box.problem, {0, 3});
  CHECK(plan.costs[Dimension::throughput] == 0);
  CHECK(plan.costs[Dimension::communication] == 1e6);
  CHECK(plan.costs[Dimension::processing_latency] == Approx(0.001 + 0.005 + 0.5));
  CHECK(plan.costs[Dimension::network_latency] == Approx(0.01));
  CHECK(plan.costs[Dimension::cpu] == 2);  // 130 - 30 fills one node at a, and 50 takes one at b.
  CHECK(plan.costs[Dimension::memory] == 500 + 2 * 1000);
  CHECK(plan.costs[Dimension::migration] == 2);
  CHECK(plan.costs[Dimension::money] == Approx(2 + 3 + 3.6 * 0.09));
  CHECK(plan.costs[Dimension::energy] == Approx(100 + 1.3 * 200 + 50 + 0.5 * 100));
  CHECK(plan.cost == Approx(1e6 + 7));

  const ByDimension scales = objective_scales({250, 1e6, 500, 3}, *box.platform);
  CHECK(scales[Dimension::cpu] == 3);
  CHECK(scales[Dimension::money] == Approx(3 * 3 + 3.6 * 0.09));
  CHECK(std::ranges::min(objective_scales({}, *box.platform).values) > 0);
}

TEST_CASE("each connected part runs at the pace of its worst bottleneck") {
  Sandbox box(3, 1, 100);
  box.problem.may_overload = true;
  box.problem.sites[0] = {60, 0, 40};
  box.add(85).offered = 300;
  box.add(110);
  box.add(50).offered = 100;
  box.connect(0, 1, 1000);
  const auto unserved = [&] { return evaluate_plan(box.problem, {0, 1, 2}).costs[Dimension::throughput]; };
  CHECK(unserved() == Approx(0.75 * (1 - 100.0 / 125)));
  box.problem.channel_bandwidth[0] = 500;
  CHECK(unserved() == Approx(0.75 * 0.5));
}

TEST_CASE("ties go to the current choice, and otherwise to the source") {
  Sandbox box(4, 1, 100);
  box.problem.weights = {{1}};
  box.add(1, 2);
  box.add(1);
  box.add(1).current = 3;
  box.connect(0, 1, 1000);
  box.connect(1, 2, 1000);
  for (const std::string& algorithm : placement_algorithms().names()) {
    if (placement_algorithms().entry(algorithm).baseline && algorithm != "nearest-source") continue;
    CAPTURE(algorithm);
    CHECK(place(algorithm, box).choice_of == Assignment{2, 2, 3});
  }
}

TEST_CASE("an infeasible problem names the constraint that binds") {
  Sandbox box(2, 1, 100);
  box.add(60, 0);
  box.add(60);
  box.connect(0, 1, 1000);
  std::string expected;
  SECTION("all sites") {
    box.add(90);
    expected = "capacity: the operators need a load of 210, and all sites together have room for 200";
  }
  SECTION("packing") {
    box.add(60);
    expected = "would take a load of 120 and has room for 100";
  }
  SECTION("a unit that no site has room for") {
    box.problem.units[1].load = {101, 120};
    expected = "capacity: 'u1' fits nowhere; at best it needs a load of 101 on site 's0'";
  }
  SECTION("a pin") {
    box.add(50, 0);
    expected = "capacity: what must run at site 's0' needs a load of 110";
  }
  SECTION("slots") {
    box.problem.choices[0].free_slots = 0;
    expected = "slots: what must run at site 's0' needs 1 slots";
  }
  SECTION("memory") {
    box.problem.units[0].memory = 3e6;
    box.problem.choices[0].free_memory = 2e6;
    expected = "memory: what must run at site 's0' needs 3 MB";
  }
  SECTION("no engine") {
    box.add(infinity);
    expected = "engine: 'u2' can run nowhere";
  }
  SECTION("a group") {
    box.problem.units[0].group = box.add(1, 1).group = 4;
    expected = "group:";
  }
  SECTION("latency") {
    box.problem.latency_limits.push_back({"job/out", 0.0099, 0, {}, {{0, 1}}});
    expected = "latency SLA: 'job/out' would take 0.01 s";
  }
  SECTION("throughput") {
    box.problem.channel_bandwidth[0] = 880;
    box.problem.most_unserved = 0.1;
    expected = "throughput SLA: 12 %";
  }
  SECTION("a route") {
    box.platform->links.clear();
    box.route();
    box.problem.units[1].load[0] = infinity;
    expected = "route: none leads from 'u0' on site 's0' to 'u1' on site 's1'";
  }
  for (const std::string algorithm : {"auto", "exhaustive", "astar", "greedy", "greedy-ps"}) {
    const Placement found = place(algorithm, box);
    CAPTURE(algorithm);
    CHECK(found.choice_of.empty());
    CHECK_THAT(found.obstacle, has_text(expected));
  }
}

TEST_CASE("a shortage that no total shows is proven without a search") {
  // The fast engine has 20 slots in all, so 40 units need at least 20 × 10 + 20 × 20 = 600 of room.
  Sandbox box(4, 1, 150, 2);
  for (Choice& choice : box.problem.choices) choice.free_slots = choice.engine == 0 ? 5 : infinity;
  for (int u = 0; u < 40; ++u) box.add(0).load = {10, 20, 10, 20, 10, 20, 10, 20};
  CHECK_FALSE(place("auto", box).choice_of.empty());

  box.problem.sites[2].room = 140;
  for (const std::string& algorithm : placement_algorithms().names()) {
    const Placement found = place(algorithm, box);
    CAPTURE(algorithm);
    CHECK(found.proven);
    CHECK(found.examined == 0);
    CHECK_THAT(found.obstacle, has_text("however they are shared out"));
  }
}

TEST_CASE("a shortage names the sites to which a function is confined") {
  Sandbox box(5, 1, 100);
  for (int u = 0; u < 30; ++u) box.add(0).load = {infinity, 7, infinity, 7, infinity};
  box.add(50);
  CHECK_THAT(place("auto", box).obstacle, has_text("scarcest: the capacity of site 's1', the capacity of site 's3'"));
}

TEST_CASE("no shortage is claimed where a plan fills every room, slot and memory exactly") {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Sandbox box(3, 0, 100, 2);
    for (Choice& choice : box.problem.choices) choice.free_slots = choice.free_memory = 0;
    for (int u = random.between(1, 30); u > 0; --u) {
      PlacementUnit& unit = box.add(0);
      for (double& load : unit.load) load = random.uniform(1, 50);
      unit.memory = random.uniform(0, 1e9);
      const int planted = random.below(6);
      Choice& choice = box.problem.choices[planted];
      unit.load[planted] = std::ranges::min(unit.load);
      box.problem.sites[choice.site].room += unit.load[planted];
      choice.free_slots += 1;
      choice.free_memory += unit.memory;
    }
    CAPTURE(seed);
    REQUIRE(evident_obstacle(box.problem).empty());
  }
}

TEST_CASE("the bound on nodes keeps the optimum where units compete for the room left on paid nodes") {
  for (int seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Sandbox box(4, 10, 100);
    for (SiteRoom& site : box.problem.sites) site = {1000, 10.0 * random.below(13), 500};
    for (int u = 0; u < 5; ++u) {
      box.add(10.0 * random.below(11));
      if (u > 0) box.connect(random.below(u), u, random.uniform(0, 0.5));
    }
    box.problem.weights[Dimension::cpu] = 1;
    const double optimum = place("exhaustive", box).cost;
    CAPTURE(seed);
    REQUIRE(place("astar", box).cost == Approx(optimum));
    REQUIRE(place("auto", box).cost == Approx(optimum));
  }
}

TEST_CASE("a search that cannot tell all the parts' bottlenecks apart claims no proof") {
  // The first and the 65th part are tracked as one. The first is starved anyway, which hides what the 65th suffers.
  Sandbox box(3, 1, 100);
  box.problem.may_overload = true;
  box.problem.weights = {{1}};
  box.problem.sites[1].room = 60;
  box.add(200, 0);
  for (int u = 1; u < 64; ++u) box.add(0, 0);
  box.add(80);
  const Placement found = place("exhaustive", box);
  CHECK((found.choice_of.back() == 2 || !found.proven));
}

TEST_CASE("plan 164 of four operators with four choices is 2210, and long numbers carry without overflow") {
  Sandbox box(2, 1, 1000, 2);
  for (int u = 0; u < 100; ++u) box.add(1);
  const placing::Space space(box.problem);
  placing::PlanCounter four(space, 0, 4);
  four.set(164);
  CHECK(four.digits() == std::vector{2, 2, 1, 0});

  placing::PlanCounter hundred(space, 0, 100);
  hundred.set(UINT64_MAX);  // 4³² − 1.
  CHECK(hundred.advance() == 100 - 33);
  CHECK(std::ranges::count(hundred.digits(), 0) == 99);
}

TEST_CASE("the complete searches examine every plan once") {
  Sandbox box(3, 1, 1000);
  for (int u = 0; u < 7; ++u) box.add(1);
  CHECK(place("hbfs", box).examined == 2187);
  CHECK(place("exhaustive", box).examined == 2187 + 1);  // It prices a plan to fall back on first.
}

TEST_CASE("every algorithm stops at its budget with a feasible plan, the same on any number of threads") {
  const Sandbox box = random_workflow(200, 30, 1);
  for (const std::string& algorithm : placement_algorithms().names()) {
    if (algorithm == "single-site") continue;
    for (const std::int64_t budget : {1, 100, algorithm == "astar" ? 1000 : algorithm == "auto" ? 700'000 : 60'000}) {
      CAPTURE(algorithm, budget);
      const Placement one = place(algorithm, box, {.budget = budget});
      const Placement three = place(algorithm, box, {.budget = budget, .threads = 3});
      CHECK(one.examined <= budget);
      CHECK_FALSE(one.proven);
      CHECK_FALSE(one.choice_of.empty());
      CHECK(one.choice_of == three.choice_of);
      CHECK(one.examined == three.examined);
    }
  }
}

TEST_CASE("a wall-clock cutoff stops a search, and says so") {
  const Sandbox box = random_workflow(60, 6, 1);
  for (const std::string algorithm : {"auto", "exhaustive", "astar", "hbfs", "random-pick"}) {
    CAPTURE(algorithm);
    const Placement found = place(algorithm, box, {.budget = std::int64_t{1} << 50, .cutoff = 0.005});
    CHECK(found.cut_off);
    CHECK_FALSE(found.choice_of.empty());
  }
}

TEST_CASE("annealing finds the optimum that A* proves, and beats the other heuristics on a large workflow") {
  for (int seed = 1; seed <= 3; ++seed) {
    const Sandbox box = random_workflow(30, 3, seed);
    const Placement optimum = place("astar", box);
    REQUIRE(optimum.proven);
    CHECK(place("auto", box).cost <= 1.02 * optimum.cost);
  }
  const Sandbox large = random_workflow(150, 12, 1);
  const double ours = place("auto", large, {.budget = 100'000}).cost;
  for (const std::string algorithm : {"greedy", "random-pick", "heuristic-sky", "greedy-lo", "greedy-ps"}) {
    CHECK(ours < place(algorithm, large, {.budget = 100'000}).cost);
  }
}

TEST_CASE("auto spends little on units that run already, and still comes close to the optimum") {
  for (int seed = 1; seed <= 3; ++seed) {
    Sandbox box = random_workflow(30, 3, seed);
    const std::int64_t afresh = place("auto", box).examined;
    const Assignment present = place("greedy", box).choice_of;
    for (int unit = 0; unit < count_of(present); ++unit) {
      box.problem.units[unit].current = present[unit];
      box.problem.units[unit].move_price.resize(box.problem.choices.size());
    }
    const Placement again = place("auto", box);
    CHECK(again.examined < afresh / 5);
    CHECK(again.cost <= 1.1 * place("astar", box).cost);
  }
}

TEST_CASE("the baselines do what their names say") {
  Sandbox box(3, 1, 100);
  box.platform->links[2].latency = 0.001;  // From site 1, site 2 is the nearer.
  box.route();
  box.add(40, 1);
  for (int u = 1; u <= 3; ++u) {
    box.add(30);
    box.connect(u - 1, u, 1000);
  }
  CHECK(place("nearest-source", box).choice_of == Assignment{1, 1, 1, 2});
  CHECK(place("round-robin", box).choice_of == Assignment{1, 0, 1, 2});
  CHECK(place("single-site", box).choice_of == Assignment{1, 2, 2, 2});
  CHECK(place("random", box, {.seed = 1}).choice_of != place("random", box, {.seed = 2}).choice_of);
}

}  // namespace
}  // namespace mscsim
