#include "support/two_sites.hpp"

using namespace mscsim;

namespace {

std::string job(const std::string& name, int load, const std::string& keys, const std::string& work_keys = "") {
  return "\n  - {name: " + name + ", " + keys +
         ", edges: [{from: in, to: work}], operators: [{id: in, function: " + name +
         ", site: a, rate: " + std::to_string(load) + "}, {id: work, cost: 1, site: a" + work_keys + "}]}";
}

}  // namespace

TEST_CASE("applications wait in turn, but are passed by those that fit") {
  const auto run = on_two_sites(job("first", 70, "stop: 50s") + job("big", 80, "submit: 10s") +
                                job("small", 20, "submit: 20s") + job("last", 80, "submit: 30s"));
  CHECK(run["big.waited_s"] == near(40));
  CHECK(run["big.sla_violation_s"] == near(40));
  CHECK(run["big.offered_records"] == near(4000));
  CHECK(run["small.waited_s"] == 0);
  CHECK(run.text("last.status") == "never_started");
  CHECK(run["last.waited_s"] == near(70));
  CHECK_THAT(run.text("last.obstacle"), has_text("site 'a'"));
  CHECK(run["log.warning"] == 0);
}

TEST_CASE("best effort starts at once, overloaded") {
  const auto run = on_two_sites(job("first", 70, "submit: 0") + job("second", 80, "submit: 0"),
                                {"controller.admission=best-effort"});
  CHECK(run["first.sinks.work"] == near(5000));
  CHECK(run["second.sinks.work"] == near(5000));
}

TEST_CASE("what can never fit is reported with its constraint") {
  const auto obstacle = [](int load, const std::string& keys, const std::vector<std::string>& settings) {
    const auto run = on_two_sites(job("job", load, "submit: 0", keys), settings);
    CHECK(run["log.warning"] == 1);
    return run.text("job.obstacle");
  };
  CHECK_THAT(obstacle(150, "", {}), has_text("needs 150") && has_text("room for 100"));
  CHECK_THAT(obstacle(150, ", max_replicas: 1", {"platform.sites.a.nodes=4"}), has_text("max_replicas"));
  CHECK_THAT(obstacle(10, ", state: 2GB", {"platform.sites.a.node_memory=1GB"}), has_text("memory"));
  CHECK_THAT(obstacle(10, "", {"platform.engines=[{name: x}]", "platform.sites.a.engines=[{name: x, slots: 1}]"}),
             has_text("slot"));
}

TEST_CASE("utilization, packing and even splitting set the number of nodes") {
  const auto nodes = [](const std::string& jobs, std::vector<std::string> settings) {
    settings.emplace_back("platform.sites.a.nodes=9");
    return on_two_sites(jobs, settings)["totals.nodes_peak"];
  };
  const std::string four =
      job("p", 30, "submit: 0") + job("q", 30, "submit: 1") + job("r", 30, "submit: 2") + job("s", 30, "submit: 3");
  CHECK(nodes(four, {}) == 2);
  CHECK(nodes(four, {"controller.utilization=0.5"}) == 4);
  CHECK(nodes(four, {"controller.pack=false"}) == 4);
  // 100 + 20 leaves room for 70 beside it; 60 + 60 does not.
  const std::string split = job("p", 120, "submit: 0") + job("q", 70, "submit: 1");
  CHECK(nodes(split, {}) == 2);
  CHECK(nodes(split, {"controller.split=even"}) == 3);
}

TEST_CASE("a cluster is broken up where only fragments of nodes are free") {
  const auto run = on_two_sites(job("p", 60, "submit: 0") + job("q", 60, "submit: 0") + R"(
  - name: chain
    operators: [{id: in, rate: 35, site: a}, {id: x, cost: 1, site: a}, {id: y, cost: 1, site: a}]
    edges: [{from: in, to: x}, {from: x, to: y}])",
                                {"platform.sites.a.nodes=2"});
  CHECK(run["chain.sinks.y"] == near(3500));
}

TEST_CASE("re-clustering all moves what re-clustering the affected leaves alone, and pays for it") {
  // Together they need two nodes. The lightest edge to cut is the first, which moves x and y off the source's node.
  const std::string apps = R"(
  - name: first
    operators:
      - &in {id: in, rate: 10, cost: 5, record_size: 10B, site: a}
      - &x {id: x, cost: 2, record_size: 1MB, state: 1MB, site: a}
      - {id: y, cost: 2, site: a}
    edges: [{from: in, to: x}, {from: x, to: y}]
  - name: second
    submit: 50s
    operators: [*in, *x, {id: z, cost: 4, site: a}]
    edges: [{from: in, to: x}, {from: x, to: z}])";
  const auto affected = on_two_sites(apps, {"platform.sites.a.nodes=2", "platform.restart=5s"});
  CHECK(affected["totals.migrations"] == 0);
  CHECK(affected["plan.cost"] == near(10e6));
  const auto all = on_two_sites(apps, {"platform.sites.a.nodes=2", "platform.restart=5s", "controller.recluster=all"});
  CHECK(all["plan.cost"] == near(100));
  CHECK(all["totals.reclustering_moves"] >= 1);
  CHECK(all["first.downtime_s"] == near(5, 0.001));
}

TEST_CASE("placement keeps to a latency SLA, and warns when it cannot") {
  // The cheap site is 20 ms away.
  const std::string app = R"(
  - name: job
    sla: {latency: 15ms}
    operators: [{id: in, rate: 10, cost: 0.1, site: a, state: 1}, {id: work, cost: 0.5}]
    edges: [{from: in, to: work}])";
  const std::vector<std::string> settings{"controller={objective: {money: 1}, clustering: none, pack: false}",
                                          "platform.sites.a.nodes=2", "platform.sites.a.node_price=1"};
  const auto with_sla = [&](const std::string& latency) {
    auto all = settings;
    all.push_back("workload.applications.job.sla.latency=" + latency);
    return on_two_sites(app, all);
  };
  CHECK(with_sla("15ms")["totals.wan_bytes"] == 0);
  CHECK(with_sla("15ms")["job.sla_violation_s"] == 0);
  CHECK(with_sla("1s")["totals.wan_bytes"] == near(1e6));
  CHECK(with_sla("1ms")["job.sla_violation_s"] == near(100));
  CHECK_THAT(with_sla("1ms").text("log.warning.0.detail"), has_text("SLA"));
}

TEST_CASE("a free operator that is clustered with a pinned one can still be placed elsewhere") {
  const std::string app = R"(
  - name: job
    operators: [{id: in, rate: 150, site: a}, {id: filter, cost: 1, selectivity: 0.01}, {id: out, site: b}]
    edges: [{from: in, to: filter}, {from: filter, to: out}])";
  CHECK(on_two_sites(app, {"platform.sites.a.nodes=2",
                           "controller.objective={communication: 1}"})["totals.wan_bytes"] == near(150e3));
  const auto cheap = on_two_sites(
      app, {"platform.sites.*.nodes=2", "platform.sites.a.node_price=1", "controller.objective={money: 1}"});
  CHECK(cheap["totals.money"] == near(100.0 / 3600));
}

TEST_CASE("fragments of nodes that a newcomer cannot use do not draw it to their site") {
  // b has 40 + 40 left, which cannot take 70. It takes a new node wherever it goes, so it stays by its source.
  const std::string far = "\n  - {name: @, operators: [{id: @, rate: 60, cost: 1, site: b}]}";
  std::string apps;
  for (const char name : {'p', 'q'}) {
    for (const char c : far) apps += c == '@' ? name : c;
  }
  const auto run = on_two_sites(apps + R"(
  - name: job
    operators: [{id: in, rate: 70, cost: 1, site: a, selectivity: 1}, {id: step, cost: 1, record_size: 1MB}, {id: out}]
    edges: [{from: in, to: step}, {from: step, to: out}])",
                                {"platform.sites.*.nodes=3"});
  CHECK(run["totals.wan_bytes"] == 0);
}

TEST_CASE("best effort uses every node to the full, however much is offered") {
  for (const int load : {320, 400, 570, 1000}) {
    const auto run =
        on_two_sites(job("job", load, "submit: 0"), {"controller.admission=best-effort", "platform.sites.a.nodes=3"});
    CHECK(run["job.sinks.work"] == near(30000));
  }
}

TEST_CASE("best effort spreads overload over the sites") {
  std::string apps;
  for (const std::string name : {"p", "q", "r", "s"})
    apps += "\n  - {name: " + name + ", operators: [{id: " + name + ", rate: 70, cost: 1}]}";
  CHECK(on_two_sites(apps, {"controller.admission=best-effort"})["totals.work"] == near(20000));
}

TEST_CASE("a waiting application starts once its own rate has fallen enough") {
  const auto run = on_two_sites(job("first", 80, "submit: 0") + job("late", 80, "submit: 5s"),
                                {"workload.applications.late.operators.in.rate=[[0, 80], [25, 10]]"});
  CHECK(run["late.waited_s"] == near(25));
}

TEST_CASE("a newcomer on another engine does not overload the operator that it reads through the broker") {
  const auto run =
      on_two_sites(R"(
  - name: first
    operators: [&in {id: in, rate: 100, site: a, engine: x}, {id: work, cost: 0.9, site: a, engine: x}]
    edges: [{from: in, to: work}]
  - name: second
    submit: 20s
    operators: [*in, {id: peek, cost: 0.1, engine: y}]
    edges: [{from: in, to: peek}])",
                   {"platform.sites.a.nodes=4", "platform.engines=[{name: x}, {name: y}]", "platform.broker.cost=0.5"});
  CHECK(run["first.sinks.work"] == near(10000));
  CHECK(run["second.sinks.peek"] == near(8000));
}

TEST_CASE("best effort shares the nodes by the rate that it can reach, not by the one on offer") {
  // Five nodes can do r + r²/100 = 500 at r = 179; whole replicas of the linear step leave a little less.
  for (const std::string rate : {"300", "600"}) {
    const auto run = on_two_sites(
        R"(
  - name: job
    operators: [{id: in, rate: )" +
            rate + R"(, site: a}, {id: line, cost: 1, site: a}, {id: square, cost: 0.01, cost_exponent: 2, site: a}]
    edges: [{from: in, to: line}, {from: line, to: square}])",
        {"controller.admission=best-effort", "platform.sites.a.nodes=5"});
    CHECK(run["job.sinks.square"] == near(17900, 0.06));
  }
}

TEST_CASE("room in gaps that are too small keeps an application out until a gap grows") {
  // Three nodes of 100 hold 70 each: 90 is free, but not 40 in one place.
  const auto run = on_two_sites(job("p", 70, "submit: 0") + job("q", 70, "stop: 60s") + job("r", 70, "submit: 0") +
                                    job("late", 40, "submit: 10s") + job("small", 30, "submit: 20s, stop: 30s"),
                                {"platform.sites.a.nodes=3"});
  CHECK(run["late.waited_s"] == near(50));
  CHECK(run["small.waited_s"] == 0);
  CHECK_THAT(run.text("log.wait.0.detail"), has_text("gaps too small"));
}

TEST_CASE("one that waits starts as soon as it can share enough with a newcomer") {
  // `both` needs 60 + 60 of a node that has 100. Once `half` runs, on the other node, it needs only its own 60.
  const auto run = on_two_sites(R"(
  - name: filler
    operators: [{id: other, rate: 100, cost: 1, site: b}]
    stop: 20s
  - {name: blip, operators: [{id: tick, rate: 1}], stop: 10s}
  - name: both
    submit: 5s
    operators: [{id: in, rate: 60}, {id: common, cost: 1}, {id: own, cost: 1}]
    edges: [{from: in, to: common}, {from: common, to: own}]
  - name: half
    submit: 15s
    operators: [{id: in, rate: 60}, {id: common, cost: 1}]
    edges: [{from: in, to: common}])");
  CHECK(run["half.waited_s"] == 0);
  CHECK(run["both.waited_s"] == near(15));
}

TEST_CASE("one that waits starts when a site recovers on whose engine it needs less") {
  // `late` needs 120 on a, which is full, and 60 on b, which has 70 left but is down from 5 s to 50 s.
  const auto run = on_two_sites(R"(
  - {name: full, operators: [{id: one, rate: 50, cost: 1, site: a}]}
  - {name: part, operators: [{id: two, rate: 30, cost: 1, site: b}]}
  - {name: blip, stop: 20s, operators: [{id: tick, rate: 1, site: a}]}
  - {name: late, submit: 10s, operators: [{id: in, rate: 60, cost: 1}]}
events: [{at: 5s, fail: {site: b}}, {at: 50s, recover: {site: b}}])",
                                {"platform.engines=[{name: slow, efficiency: 0.5}, {name: fast}]",
                                 "platform.sites.a.engines=[{name: slow}]", "platform.sites.b.engines=[{name: fast}]"});
  CHECK(run["late.waited_s"] == near(40));
}
