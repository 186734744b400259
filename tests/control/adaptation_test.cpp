#include "support/two_sites.hpp"

using namespace mscsim;

namespace {

/// At 100 s the load on a's only node goes from 80 % to 160 %. `enrich` could go to b.
Results overloaded_with(const std::string& state, std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), {"duration=1000s", "platform.restart=6s", "platform.sites.b.nodes=2"});
  return on_two_sites(R"(
  - name: job
    operators:
      - {id: in, rate: [[0, 50], [100, 100]], site: a}
      - {id: parse, cost: 0.8, site: a}
      - {id: enrich, cost: 0.8, max_replicas: 1, state: )" +
                          state + R"(}
    edges: [{from: in, to: parse}, {from: parse, to: enrich}]
controller: {adaptation: workflow, objective: {throughput: 10, communication: 1}})",
                      settings);
}

/// The load is 50, then 250 from 100 s to 1,000 s.
Results surge_under(const std::string& policy) {
  return on_two_sites(
      R"(
  - name: job
    operators: [{id: in, rate: [[0, 50], [100, 250], [1000, 50]], site: a}, {id: work, cost: 1, state: 1MB, site: a}]
    edges: [{from: in, to: work}]
controller: {policy: {cooldown: 60s, interval: 60s}})",
      {"duration=3000s", "platform.restart=5s", "platform.sites.a.nodes=8", "controller.adaptation=" + policy});
}

}  // namespace

TEST_CASE("an adaptation is taken when its gain beats the migration, and logs the three costs") {
  const auto run = overloaded_with("125MB");
  REQUIRE(run["log.adapt"] == 1);
  CHECK(run["log.adapt.0.time"] == 120);
  // 62.5 of 100 records/s are served, and 750 wait, to be served within the 600 s horizon.
  CHECK(run["log.adapt.0.cost_current"] == near(10 * (1 - 62.5 / (100 + 750.0 / 600))));
  // One of two equal edges then crosses the link.
  CHECK(run["log.adapt.0.cost_new"] == near(0.5));
  CHECK(run["log.adapt.0.cost_migration"] == near(10 * 16.02 / 600 + 125e6 / 600 / 200e3));
  CHECK(run["job.downtime_s"] == near(16.02));
  CHECK(run["job.backlog_records"] == near(0));
}

TEST_CASE("an adaptation that would not pay is declined, with its costs") {
  const auto run = overloaded_with("100GB");
  CHECK(run["totals.migrations"] == 0);
  CHECK(run["log.decline.0.cost_new"] < run["log.decline.0.cost_current"]);
  CHECK(run["log.decline.0.cost_migration"] > run["log.decline.0.cost_current"]);
  CHECK(run["job.backlog_records"] == near(900 * 37.5));
  CHECK(run["log.decline"] < 10);
}

TEST_CASE("the controller acts on samples, after their window and delay") {
  CHECK(overloaded_with("1MB", {"controller.monitor.delay=25s"})["log.adapt.0.time"] == 145);
  CHECK(overloaded_with("1MB", {"controller.monitor.period=60s"})["log.adapt.0.time"] == 180);
  CHECK(overloaded_with("1MB", {"controller.monitor.window=300s"})["log.adapt.0.time"] > 120);
}

TEST_CASE("a sample after a long calm covers only its own window") {
  const auto run = overloaded_with("1MB", {"workload.applications.job.operators.in.rate=[[0, 50], [800, 100]]"});
  CHECK_THAT(run.text("log.adapt.0.trigger"), has_text("38 %"));
  CHECK(run["log.adapt.0.time"] == 820);
}

TEST_CASE("noise does not make a steady application flap") {
  const auto run = overloaded_with("1MB", {"controller.monitor.noise=0.05", "duration=5000s"});
  CHECK(run["totals.migrations"] == 1);
}

TEST_CASE("every policy but none catches up with a surge, and all but workflow give the nodes back") {
  CHECK(surge_under("none")["job.backlog_peak_records"] == near(900 * 150));
  for (const std::string policy : {"workflow", "workload", "periodic", "threshold", "ds2"}) {
    INFO(policy);
    const auto run = surge_under(policy);
    CHECK(run["job.backlog_records"] == near(0));
    CHECK(run["job.backlog_peak_records"] < 20000);
    // 250 at the target of 70 % takes four nodes.
    CHECK(run["totals.nodes_final"] == (policy == "workflow" ? 4 : 1));
  }
}

TEST_CASE("workload consolidates what departures leave scattered") {
  std::string apps;
  for (const std::string name : {"p", "q", "r"}) {
    for (const auto& [suffix, keys] : {std::pair("", "rate: 20"), std::pair("-hog", "rate: 80")}) {
      apps += "\n  - {name: " + name + suffix + (*suffix != 0 ? ", stop: 50s" : "") + ", operators: [{id: " + name +
              suffix + ", cost: 1, site: a, " + keys + "}]}";
    }
  }
  const auto nodes_under = [&](const std::string& policy) {
    return on_two_sites(
        apps, {"duration=2000s", "platform.sites.a.nodes=3", "controller.adaptation=" + policy})["totals.nodes_final"];
  };
  CHECK(nodes_under("workflow") == 3);
  CHECK(nodes_under("workload") == 1);
}

TEST_CASE("an application is not judged while another's migration holds up their source") {
  const auto run = on_two_sites(R"(
  - name: mover
    operators: [&in {id: in, rate: 10, site: a}, {id: window, cost: 1, state: 500MB, site: a}]
    edges: [{from: in, to: window}]
  - name: bystander
    submit: 25s
    operators: [*in, {id: count, cost: 1, site: a}]
    edges: [{from: in, to: count}]
controller: {adaptation: workflow}
events: [{at: 20s, move: {application: mover, operator: window, site: b}}])");
  // It waits from 25 s to 60.02 s, and half a second more for the 50 older records.
  CHECK(run["bystander.backlog_peak_records"] == near(355.2));
  CHECK(run["log.decline"] + run["log.adapt"] == 0);
}

TEST_CASE("an operator is not scaled out over a LAN that would carry less than its node serves") {
  const auto run =
      on_two_sites(R"(
  - name: job
    operators: [{id: in, rate: [[0, 50], [100, 250]], site: a}, {id: work, cost: 1, site: a}]
    edges: [{from: in, to: work}]
controller: {adaptation: workflow})",
                   {"duration=1000s", "platform.sites.a.nodes=8", "platform.sites.a.lan.bandwidth=10kBps"});
  CHECK(run["job.sinks.work"] == near(5000 + 90000));
}

TEST_CASE("applications that share a source do not wait out each other's cool-downs") {
  std::string apps;
  for (const std::string name : {"p", "q", "r", "s"}) {
    apps += "\n  - {name: " + name + ", edges: [{from: in, to: " + name +
            "}], operators: [{id: in, rate: [[0, 10], [100, 150]], site: a}, {id: " + name + ", cost: 1}]}";
  }
  const auto run = on_two_sites(
      apps, {"duration=300s", "platform.sites.a.nodes=30", "platform.restart=5s", "controller.adaptation=workflow"});
  CHECK(run["totals.backlog_records"] == near(0));
}
