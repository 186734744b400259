#include "support/two_sites.hpp"

using namespace mscsim;

namespace {

/// 250 MB take 20 s over the link; then come 20 ms of latency and a 5 s restart.
Results window_with(const std::string& events, std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), "platform.restart=5s");
  return on_two_sites(R"(
  - name: job
    operators: [{id: in, rate: 10, site: a}, {id: window, cost: 1, state: 250MB}]
    edges: [{from: in, to: window}]
events:
)" + events,
                      settings);
}

const std::string move_to_b = "- {at: 10s, move: {application: job, operator: window, site: b}}\n";

}  // namespace

TEST_CASE("a migration pauses an operator for transfer, latency and restart") {
  const auto run = window_with(move_to_b);
  CHECK(run["job.downtime_s"] == near(25.02));
  CHECK(run["job.backlog_peak_records"] == near(250.2));
  CHECK(run["job.sinks.window"] == near(1000));
  CHECK(run["totals.migration_bytes"] == near(250e6));
  CHECK(run["totals.node_seconds"] == near(190));
  CHECK(run["log.migrated.0.estimated_pause_s"] == near(25.02));
  CHECK(run["log.migrated.0.pause_s"] == near(25.02));
}

TEST_CASE("an operator keeps running while its next node boots") {
  const auto run = window_with(move_to_b, {"platform.boot=4s"});
  CHECK(run["job.waited_s"] == near(4));
  CHECK(run["log.migrated.0.time"] == near(39.02));
  CHECK(run["job.downtime_s"] == near(25.02));
}

TEST_CASE("a migration meets a stop") {
  const auto run = window_with(move_to_b, {"workload.applications.job.stop=20s"});
  CHECK(run["job.downtime_s"] == near(10));
  CHECK(run["totals.migration_bytes"] == near(125e6));
  CHECK(run["totals.nodes_final"] == 0);
}

TEST_CASE("a migration meets the order to go back") {
  const auto run = window_with(move_to_b + "- {at: 20s, move: {application: job, operator: window, site: a}}");
  CHECK(run["job.downtime_s"] == near(15));
  CHECK(run["totals.migration_bytes"] == near(125e6));
}

TEST_CASE("a migration meets a failure of the link") {
  const auto run = window_with(move_to_b + "- {at: 20s, fail: {link: [a, b]}}\n- {at: 50s, recover: {link: [a, b]}}");
  CHECK(run["job.downtime_s"] == near(55.02));
}

TEST_CASE("a migration speeds up when the link does") {
  const auto run = window_with(move_to_b + "- {at: 20s, set_bandwidth: {between: [a, b], bandwidth: 1Gbps}}");
  CHECK(run["job.downtime_s"] == near(16.02));
}

TEST_CASE("a migration meets a failure of its destination, and starts again") {
  const auto run = window_with(move_to_b + "- {at: 20s, fail: {site: b}}\n- {at: 30s, recover: {site: b}}");
  CHECK(run["job.downtime_s"] == near(45.02));
  CHECK(run["totals.migration_bytes"] == near(375e6));
  CHECK(run["totals.migrations"] == 1);
}

TEST_CASE("a newcomer that shares a migrating operator is down with it") {
  const auto run =
      window_with(move_to_b, {"workload.applications.+={name: late, submit: 30s, operators: [{id: in, rate: 10, "
                              "site: a}, {id: window, cost: 1, state: 250MB}], edges: [{from: in, to: window}]}"});
  CHECK(run["late.downtime_s"] == near(5.02));
  CHECK(run["late.sinks.window"] == near(700));
}

TEST_CASE("rescaling sends only the state that changes owner") {
  // From one replica to two: half of it, at 12.5 MB/s.
  const auto run = window_with("- {at: 10s, rescale: {application: job, operator: window, parallelism: 2}}",
                               {"workload.applications.job.operators.window.site=a", "platform.sites.a.nodes=2",
                                "platform.sites.a.lan.bandwidth=100Mbps", "controller.clustering=none",
                                "controller.pack=false", "platform.sites.a.nodes=3"});
  CHECK(run["totals.migration_bytes"] == near(125e6));
  CHECK(run["job.downtime_s"] == near(15));
  CHECK(run["totals.replicas_peak"] == 3);
}

TEST_CASE("a failed operator restarts elsewhere after detection, from its last checkpoint") {
  // It fails 25 s after a checkpoint and is a tenth busy: 3 s to detect, 5 s to restart and 2.5 s to replay.
  const auto run = window_with("- {at: 55s, fail: {site: a, node: 0}}",
                               {"platform.sites.a.nodes=2", "platform.detection=3s", "platform.checkpoint=30s"});
  CHECK(run["job.downtime_s"] == near(10.5));
  CHECK(run["job.sinks.window"] == near(1000));
  CHECK(run["totals.work"] == near(1250));
  CHECK(run["totals.restarts"] == 2);
  CHECK(run["totals.node_seconds"] == near(97));
}

TEST_CASE("a pinned operator waits for its site") {
  const auto run = window_with("- {at: 10s, fail: {site: a}}\n- {at: 40s, recover: {site: a}}");
  CHECK(run["job.downtime_s"] == near(35));
  CHECK(run["job.lost_records"] == 0);
  CHECK(run["job.sinks.window"] == near(1000));
}

TEST_CASE("an event for an application that is not running leaves a warning") {
  const auto run = window_with(move_to_b, {"workload.applications.job.stop=5s"});
  CHECK_THAT(run.text("log.warning.0.detail"), has_text("not running"));
  CHECK(run["totals.migrations"] == 0);
}
