#include "model/platform.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <ranges>
#include <span>
#include <tuple>

namespace mscsim {
namespace {

template <class Named>
int position_named(const std::vector<Named>& items, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(), [&](const Named& item) { return item.name == name; });
  return found == items.end() ? none : static_cast<int>(found - items.begin());
}

struct Hop {
  int to;
  int channel;
};
using Hops = std::vector<std::vector<Hop>>;  ///< By the site that they leave.

/// How the quickest route from some origin reaches a site.
struct LastHop {
  int from = none;
  int channel = none;
  std::size_t length = 0;  ///< Of the whole route.
};

/// Gives the routes from one origin their channels. One that another begins with takes no room of its own.
void list_channels(const std::vector<LastHop>& last, const std::vector<int>& nearest_first, std::span<Route> routes) {
  std::vector<int> first(last.size(), none);
  int listed = 0;
  for (const int end : nearest_first | std::views::reverse) {
    if (first[end] != none) continue;
    for (int site = end; site != none && first[site] == none; site = last[site].from) first[site] = listed;
    listed += static_cast<int>(last[end].length);
  }
  const auto channels = std::make_shared<std::vector<int>>(listed);
  for (const int site : nearest_first | std::views::drop(1)) {
    const auto [from, channel, length] = last[site];
    int* own = channels->data() + first[site];
    if (first[from] != first[site]) std::copy_n(channels->data() + first[from], length - 1, own);
    own[length - 1] = channel;
    routes[site].channels = ChannelList(channels, first[site], length);
  }
}

/// Dijkstra's algorithm over the links alone. Of equally quick routes, the one with the fewest hops wins.
void find_routes_from(int origin, const Hops& hops, const Topology& topology, std::span<Route> routes) {
  std::vector<LastHop> last(hops.size());
  std::vector<int> nearest_first;
  routes[origin].exists = true;
  using Label = std::tuple<double, std::size_t, int>;
  std::priority_queue<Label, std::vector<Label>, std::greater<>> frontier;
  frontier.emplace(0, 0, origin);
  while (!frontier.empty()) {
    const auto [latency, length, site] = frontier.top();
    frontier.pop();
    if (latency != routes[site].latency || length != last[site].length) continue;
    nearest_first.push_back(site);
    for (const Hop& hop : hops[site]) {
      Route& known = routes[hop.to];
      const Channel& channel = topology.channels[hop.channel];
      const double through = latency + channel.latency;
      if (known.exists && std::pair(known.latency, last[hop.to].length) <= std::pair(through, length + 1)) continue;
      known = {true, through, std::min(routes[site].bandwidth, channel.bandwidth)};
      last[hop.to] = {site, hop.channel, length + 1};
      frontier.emplace(through, length + 1, hop.to);
    }
  }
  list_channels(last, nearest_first, routes);
}

/// Adds the two sites' own networks to a route over links.
void add_lans(Route& route, const Site& from, const Site& to) {
  route.latency += (from.lan_latency + to.lan_latency) / 2;
  route.bandwidth = std::min({route.bandwidth, from.lan_bandwidth, to.lan_bandwidth});
}

/// The quickest routes over the channels that `usable` accepts, without their prices.
template <class Usable>
std::vector<Route> quickest_routes(const Platform& platform, const Topology& topology, Usable usable) {
  Hops hops(platform.sites.size());
  for (int link = 0; link < count_of(platform.links); ++link) {
    const WanLink& ends = platform.links[link];
    if (usable(topology.channels[2 * link])) hops[ends.a].push_back({ends.b, 2 * link});
    if (usable(topology.channels[2 * link + 1])) hops[ends.b].push_back({ends.a, 2 * link + 1});
  }
  std::vector<Route> all(hops.size() * hops.size());
  for (int from = 0; from < topology.sites; ++from) {
    const auto routes = std::span(all).subspan(from * hops.size(), hops.size());
    find_routes_from(from, hops, topology, routes);
    for (const Hop& hop : hops[from]) {
      const Channel& channel = topology.channels[hop.channel];
      if (platform.direct_routes) routes[hop.to] = {true, channel.latency, channel.bandwidth, 0, {hop.channel}};
    }
    for (int to = 0; to < topology.sites; ++to) add_lans(routes[to], platform.sites[from], platform.sites[to]);
  }
  return all;
}

/// The quickest routes that avoid what is down. Those between sites that are cut off from each other do not exist.
std::vector<Route> working_routes(const Platform& platform, const Topology& topology) {
  return quickest_routes(platform, topology, [](const Channel& channel) { return channel.bandwidth > 0; });
}

}  // namespace

double Engine::load_factor(std::string_view function) const {
  // Most engines have only this entry, and the planner asks for each operator on each site.
  constexpr std::string_view any = "*";
  if (functions.size() == 1 && functions.begin()->first == any) return functions.begin()->second / efficiency;
  auto entry = functions.find(function);
  if (entry == functions.end()) entry = functions.find(any);
  return entry == functions.end() ? infinity : entry->second / efficiency;
}

int Platform::find_site(std::string_view name) const { return position_named(sites, name); }

int Platform::find_engine(std::string_view name) const { return position_named(engines, name); }

std::vector<Pool> pools_of(const Platform& platform, const Site& site) {
  if (!site.pools.empty()) return site.pools;
  return {{.nodes = site.nodes,
           .capacity = site.capacity.value_or(platform.capacity),
           .cores = site.cores > 0 ? site.cores : platform.cores,
           .memory = site.node_memory,
           .disk = site.node_disk,
           .price = site.node_price,
           .idle_watts = site.idle_watts,
           .busy_watts = site.busy_watts,
           .fixed_load = site.node_load}};
}

Topology shortest_routes(const Platform& platform) {
  const auto& sites = platform.sites;
  Topology topology{count_of(sites), {}, {}};
  for (const WanLink& link : platform.links) {
    const std::string& a = sites[link.a].name;
    const std::string& b = sites[link.b].name;
    topology.channels.push_back({std::string(a).append(" -> ").append(b), link.bandwidth, link.latency});
    topology.channels.push_back({std::string(b).append(" -> ").append(a), link.bandwidth_back.value_or(link.bandwidth),
                                 link.latency_back.value_or(link.latency)});
  }
  topology.routes = quickest_routes(platform, topology, [](const Channel& /*channel*/) { return true; });
  if (platform.routing == Routing::dynamic) {
    std::vector<Route> detours = working_routes(platform, topology);
    for (int pair = 0; pair < count_of(detours); ++pair) {
      if (detours[pair].exists) topology.routes[pair] = std::move(detours[pair]);
    }
  }
  const auto price = [&](int from, int to) -> double& {
    return topology.routes[from * topology.sites + to].egress_price;
  };
  for (int from = 0; from < topology.sites; ++from) {
    for (int to = 0; to < topology.sites; ++to) price(from, to) = to == from ? 0 : sites[from].egress_price;
  }
  for (const WanLink& link : platform.links) {
    price(link.a, link.b) = link.egress_price.value_or(sites[link.a].egress_price);
    price(link.b, link.a) = link.egress_price_back.value_or(sites[link.b].egress_price);
  }
  return topology;
}

Route with_channels(const Platform& platform, int from, int to, const std::vector<Channel>& now) {
  const Route& first = platform.topology.route(from, to);
  Route route{first.exists, 0, infinity, first.egress_price, first.channels};
  double first_latency = 0;
  double first_bandwidth = infinity;
  for (const int channel : route.channels) {
    route.latency += now[channel].latency;
    route.bandwidth = std::min(route.bandwidth, now[channel].bandwidth);
    first_latency += platform.topology.channels[channel].latency;
    first_bandwidth = std::min(first_bandwidth, platform.topology.channels[channel].bandwidth);
  }
  if (platform.xml_file.empty()) {
    add_lans(route, platform.sites[from], platform.sites[to]);
    return route;
  }
  // An XML file's route also has links that are no channels, and those stay as they are.
  route.latency = first.latency + (route.latency - first_latency);
  if (first.bandwidth < first_bandwidth || route.channels.empty())
    route.bandwidth = std::min(route.bandwidth, first.bandwidth);
  return route;
}

Topology shortest_routes(const Platform& platform, const std::vector<double>& bandwidth,
                         const std::vector<double>& latency) {
  Topology topology{platform.topology.sites, platform.topology.channels, {}};
  for (int channel = 0; channel < count_of(topology.channels); ++channel) {
    topology.channels[channel].bandwidth = bandwidth[channel];
    topology.channels[channel].latency = latency[channel];
  }
  if (platform.routing == Routing::dynamic) topology.routes = working_routes(platform, topology);
  topology.routes.resize(platform.topology.routes.size());
  for (int from = 0; from < topology.sites; ++from) {
    for (int to = 0; to < topology.sites; ++to) {
      Route& route = topology.routes[from * topology.sites + to];
      if (!route.exists) route = with_channels(platform, from, to, topology.channels);
      route.egress_price = platform.topology.route(from, to).egress_price;
    }
  }
  return topology;
}

std::vector<int> channels_between(const Platform& platform, int a, int b) {
  std::vector<int> channels;
  for (int link = 0; link < count_of(platform.links); ++link) {
    if (std::minmax(a, b) == std::minmax(platform.links[link].a, platform.links[link].b)) {
      channels.insert(channels.end(), {2 * link, 2 * link + 1});
    }
  }
  if (platform.xml_file.empty()) return channels;
  channels = platform.topology.route(a, b).channels;
  for (const int channel : platform.topology.route(b, a).channels) {
    if (std::find(channels.begin(), channels.end(), channel) == channels.end()) channels.push_back(channel);
  }
  return channels;
}

}  // namespace mscsim
