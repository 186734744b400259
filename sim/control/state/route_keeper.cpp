#include "control/state/route_keeper.hpp"

#include <utility>

namespace mscsim {

RouteKeeper::RouteKeeper(const Topology& topology) {
  for (const Channel& channel : topology.channels) {
    if (channel.bandwidth == 0) changed_.push_back(count_of(latency_));
    latency_.push_back(channel.latency);
  }
}

void RouteKeeper::note_change(int channel, double latency) {
  latency_[channel] = latency;
  changed_.push_back(channel);
}

bool RouteKeeper::update(Platform& platform, const std::vector<double>& bandwidth) {
  const std::vector<int> changed = sorted_unique(std::exchange(changed_, {}));
  if (changed.empty()) return false;
  if (first_.sites.empty()) first_ = platform;
  Topology& topology = platform.topology;
  if (platform.routing == Routing::fixed) {
    update_fixed(topology, changed, bandwidth);
  } else {
    topology = shortest_routes(first_, bandwidth, latency_);
    for (int pair = 0; pair < count_of(topology.routes); ++pair) bridge_outage(topology.routes[pair], pair);
  }
  return true;
}

void RouteKeeper::find_users() {
  const Topology& topology = first_.topology;
  users_.resize(topology.channels.size());
  const auto add = [](std::vector<int>& sites, int site) {
    if (sites.empty() || sites.back() != site) sites.push_back(site);
  };
  for (int site = 0; site < topology.sites; ++site) {
    for (int other = 0; other < topology.sites; ++other) {
      for (const int channel : topology.route(site, other).channels) add(users_[channel].origins, site);
      for (const int channel : topology.route(other, site).channels) add(users_[channel].destinations, site);
    }
  }
}

/// A thousand sites have a million routes, of which a link at the edge carries a thousand.
void RouteKeeper::update_fixed(Topology& topology, const std::vector<int>& changed,
                               const std::vector<double>& bandwidth) {
  if (users_.empty()) find_users();
  for (const int channel : changed) {
    topology.channels[channel].bandwidth = bandwidth[channel];
    topology.channels[channel].latency = latency_[channel];
  }
  std::vector<bool> updated(topology.routes.size());
  for (const int channel : changed) {
    for (const int from : users_[channel].origins) {
      for (const int to : users_[channel].destinations) {
        const int pair = from * topology.sites + to;
        if (updated[pair]) continue;
        updated[pair] = true;
        topology.routes[pair] = with_channels(first_, from, to, topology.channels);
        bridge_outage(topology.routes[pair], pair);
      }
    }
  }
}

void RouteKeeper::bridge_outage(Route& route, int pair) const {
  if (route.bandwidth > 0) return;
  const double first = first_.topology.routes[pair].bandwidth;
  route.bandwidth = first > 0 ? first : infinity;
}

}  // namespace mscsim
