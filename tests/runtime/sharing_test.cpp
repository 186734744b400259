#include <fmt/core.h>

#include "runtime/latency_histogram.hpp"
#include "support/two_sites.hpp"

using namespace mscsim;

namespace {

/// An application whose source and first step are those of every other that has the same `source` keys.
std::string sharer(const std::string& name, const std::string& times, const std::string& source) {
  return fmt::format(R"(
  - {{name: {0}, {1}, edges: [{{from: in, to: work}}, {{from: work, to: {0}}}],
     operators: [{{id: in, site: a, {2}}}, {{id: work, cost: 1, site: a}}, {{id: {0}, site: a}}]}})",
                     name, times, source);
}

}  // namespace

TEST_CASE("each newcomer to a backlogged source gets records once the head reaches its own") {
  // 200 records a second come and 100 are read, so what came at t is read at 2t.
  std::string apps;
  for (int k = 0; k < 7; ++k) apps += sharer(fmt::format("app{}", k), fmt::format("submit: {}", 7 * k), "rate: 200");
  const auto run = on_two_sites(apps, {"controller.admission=best-effort"});
  for (int k = 0; k < 7; ++k) {
    CHECK(run[fmt::format("app{0}.sinks.app{0}", k)] == near(100 * (100 - 14 * k)));
    // Its last record came at 50 s, and its latency rose evenly from that of its first.
    CHECK(run[fmt::format("app{}.latency_mean_s", k)] == Approx((7 * k + 50) / 2.0).margin(1));
  }
}

TEST_CASE("an arrival or a departure at the very moment that a shared log changes course hides nothing") {
  // The backlog is 30 × t until the rate falls at t, and is then caught up at 30 a second: it is gone at 2t.
  for (int tenths = 101; tenths < 130; ++tenths) {
    const double fall = tenths / 10.0;
    const std::string source = fmt::format("rate: [[0, 130], [{}, 70]]", fall);
    for (const char* key : {"submit", "stop"}) {
      const auto run = on_two_sites(
          sharer("first", "submit: 0", source) + sharer("other", fmt::format("{}: {}", key, 2 * fall), source),
          {"controller.admission=best-effort"});
      INFO(key << " at " << 2 * fall);
      REQUIRE(run["first.sinks.first"] == near(130 * fall + 70 * (100 - fall)));
    }
  }
}

TEST_CASE("a forecast is not judged while its application waits behind another's backlog") {
  // The failure leaves 1,500 records, which take 30 s to catch up.
  const auto run =
      on_two_sites(sharer("first", "submit: 0", "rate: 50") + sharer("late", "submit: 51", "rate: 50") + R"(
events: [{at: 20s, fail: {site: a}}, {at: 50s, recover: {site: a}}])");
  CHECK(run["accuracy.throughput.samples"] >= 2);
  CHECK(run["accuracy.throughput.l1_mean"] == near(0));
}

TEST_CASE("a stream on a busy link has the same latency whenever its rival came, and its own once that has left") {
  const auto latency_with = [](const std::string& rival_times) {
    std::string apps;
    for (const auto& [name, times] :
         {std::pair<std::string, std::string>{"own", "submit: 0"}, {"rival", rival_times}}) {
      apps += fmt::format(R"(
  - {{name: {0}, {1}, edges: [{{from: {0}, to: out}}],
     operators: [{{id: {0}, rate: 50, arrivals: poisson, record_size: 100kB, site: a}}, {{id: out, site: b}}]}})",
                          name, times);
    }
    return on_two_sites(apps, {"warmup=20s"})["own.latency_mean_s"];
  };
  // Alone it is M/D/1, with 8 ms of service at a utilisation of 0.4.
  const double alone = 0.020 + 0.008 * (1 + 0.4 / (2 * 0.6));
  CHECK(latency_with("stop: 10") == near(alone, 1e-3));
  CHECK(latency_with("submit: 10") == near(latency_with("submit: 0"), 0.01));
  CHECK(latency_with("submit: 10") > alone + 0.008);
}

TEST_CASE("many light rivals slow a stream as much when they come one by one as when they come together") {
  const auto latency_if_apart_by = [](double seconds) {
    std::string apps;
    for (int k = 0; k <= 30; ++k) {
      apps += fmt::format(R"(
  - {{name: app{0}, submit: {1}, edges: [{{from: in{0}, to: out}}],
     operators: [{{id: in{0}, rate: {2}, arrivals: poisson, record_size: 1MB, site: a}}, {{id: out, site: b}}]}})",
                          k, k * seconds, k == 0 ? 5 : 0.02);
    }
    return on_two_sites(apps, {"warmup=20s"})["app0.latency_mean_s"];
  };
  // Each rival takes under 0.3 % of the link's idle time, and all of them 8 %.
  const double alone = 0.020 + 0.08 * (1 + 0.4 / (2 * 0.6));
  CHECK(latency_if_apart_by(0) > 1.05 * alone);
  CHECK(latency_if_apart_by(0.5) == near(latency_if_apart_by(0), 0.015));
}

TEST_CASE("the quantiles of evenly spread slices are within a bin of their arithmetic") {
  const std::vector<LatencyHistogram::Slice> slices{{2, 10}, {2, 20}, {2.001, 10}, {10, 40}, {1000, 20}};
  LatencyHistogram histogram;
  histogram.add_slices(0, slices);
  for (const auto& [fraction, seconds] : {std::pair{0.05, 1.0}, {0.25, 2.0}, {0.6, 6.0}, {0.9, 505.0}, {1.0, 1000.0}}) {
    CHECK(histogram.quantile(fraction) == Approx(seconds).epsilon(0.01));
  }
}
