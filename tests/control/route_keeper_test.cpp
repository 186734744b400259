#include "control/state/route_keeper.hpp"

#include "model/random.hpp"
#include "support/catch.hpp"

using namespace mscsim;

TEST_CASE("after any changes of links, each fixed route has the sum of their latencies and the least bandwidth") {
  constexpr int sites = 9;
  Random random(5);
  for (int round = 0; round < 20; ++round) {
    Platform platform;
    platform.direct_routes = round % 2 == 0;
    for (int site = 0; site < sites; ++site) {
      platform.sites.push_back({.name = std::to_string(site), .lan_bandwidth = infinity, .lan_latency = 0});
      for (int other = 0; other < site; ++other) {
        if (other + 1 == site || random.below(5) == 0)
          platform.links.push_back({.a = other, .b = site, .bandwidth = 100, .latency = 1.0 * random.between(1, 9)});
      }
    }
    platform.topology = shortest_routes(platform);
    std::vector<double> bandwidths(platform.topology.channels.size(), 100);
    std::vector<double> latencies;
    for (const Channel& channel : platform.topology.channels) latencies.push_back(channel.latency);
    RouteKeeper keeper(platform.topology);
    CHECK(!keeper.update(platform, bandwidths));
    for (int step = 0; step < 20; ++step) {
      for (int changes = random.between(1, 3); changes > 0; --changes) {
        const int channel = random.below(count_of(bandwidths));
        bandwidths[channel] = 10.0 * random.below(5);
        latencies[channel] = random.between(1, 9);
        keeper.note_change(channel, latencies[channel]);
      }
      REQUIRE(keeper.update(platform, bandwidths));
      for (const Route& route : platform.topology.routes) {
        double latency = 0;
        double bandwidth = infinity;
        for (const int channel : route.channels) {
          latency += latencies[channel];
          bandwidth = std::min(bandwidth, bandwidths[channel]);
        }
        REQUIRE(route.latency == latency);
        REQUIRE(route.bandwidth == (bandwidth == 0 ? 100 : bandwidth));
      }
    }
  }
}
