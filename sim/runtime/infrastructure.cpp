#include "runtime/infrastructure.hpp"

#include <simgrid/plugins/energy.h>

#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include "runtime/simgrid_adapter.hpp"
#include "runtime/simgrid_detours.hpp"

namespace mscsim {

namespace s4u = simgrid::s4u;

namespace {

Table<NodeId, s4u::Host*> start_on(const Platform& platform, const NodeLayout& layout, bool meter_power) {
  start_simgrid(meter_power);
  Table<NodeId, s4u::Host*> hosts;
  if (platform.xml_file.empty()) {
    for (s4u::Host* host : build_platform(platform, layout)) hosts.add(host);
    return hosts;
  }
  const auto sites = load_platform(platform.xml_file);
  for (int site = 0; site < count_of(platform.sites); ++site) {
    const auto loaded = std::ranges::find(sites, platform.sites[site].name, &XmlSite::name);
    if (loaded == sites.end() || count_of(loaded->hosts) < layout.size(site)) {
      throw InputError(Location::in(platform.xml_file),
                       "it has too few hosts for site '" + platform.sites[site].name + "'; ask for fewer nodes there");
    }
    for (int node = 0; node < layout.size(site); ++node) hosts.add(loaded->hosts[node]);
  }
  return hosts;
}

}  // namespace

Infrastructure::Infrastructure(const Platform& platform, const NodeLayout& layout)
    : platform_(platform),
      layout_(layout),
      meters_power_(std::ranges::any_of(layout.pools(), [](const Pool& pool) { return pool.watts_a_load() != 0; })),
      hosts_(start_on(platform, layout, meters_power_)) {
  for (const Channel& channel : platform.topology.channels) {
    number_of(
        s4u::Link::by_name(platform.xml_file.empty() ? "channel-" + std::to_string(links_.size()) : channel.name));
    links_.back().silent = channel.bandwidth == 0;
  }
}

double Infrastructure::flops_per_work(NodeId node) const {
  return hosts_[node]->get_speed() * hosts_[node]->get_core_count() / layout_.kind(node).usable();
}

double Infrastructure::work_done(NodeId node) const {
  return sg_host_get_consumed_energy(hosts_[node]) * layout_.kind(node).usable();
}

int Infrastructure::number_of(s4u::Link* link) {
  const auto [known, fresh] = link_numbers_.try_emplace(link, count_of(links_));
  if (fresh && link == nullptr) {
    links_.push_back({nullptr, 1e9, false, true});
  } else if (fresh) {
    links_.push_back({.link = link,
                      .nominal = link->get_bandwidth(),
                      .shared = link->get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE,
                      .latency = link->get_latency()});
  }
  return known->second;
}

Path Infrastructure::path(NodeId from, NodeId to) {
  Path path;
  if (from == to) return path;
  const int origin = layout_.site_of(from);
  const int destination = layout_.site_of(to);
  // No plan has an edge without a route, but one can lack it while its two ends are on their way to another site.
  if (!platform_.topology.route(origin, destination).exists) return {{number_of(nullptr)}};
  std::vector<s4u::Link*> links;
  hosts_[from]->route_to(hosts_[to], links, &path.latency);
  if (links.empty() && path.latency == 0) {
    throw InputError(Location::in(platform_.xml_file), "there is no route from node " + layout_.name(from) +
                                                           " to node " + layout_.name(to) + "; add one");
  }
  for (s4u::Link* link : links) path.links.push_back(number_of(link));
  const ChannelList& channels = route(origin, destination).channels;
  if (rerouted_ && channels != platform_.topology.route(origin, destination).channels) take_detour(path, channels);
  if (latencies_changed_ || path.detour != none) {
    path.latency = 0;
    for (const int link : path.links) path.latency += links_[link].latency;
  }
  return path;
}

/// Keeps the two nodes' own links, and replaces the channels between them.
void Infrastructure::take_detour(Path& path, const std::vector<int>& channels) {
  const int last = path.links.back();
  path.links.erase(path.links.begin() + 1, path.links.end());
  for (const int channel : channels) path.links.push_back(channel);
  path.links.push_back(last);
  number_detour(path);
}

Path Infrastructure::store_path(NodeId node, bool to_store) {
  const int site = layout_.site_of(node);
  const int home = platform_.find_site(platform_.checkpoint_store.site);
  Path path;
  path.links.push_back(
      number_of(s4u::Link::by_name("node-" + std::to_string(number(node)) + (to_store ? "_UP" : "_DOWN"))));
  for (const int channel : (to_store ? route(site, home) : route(home, site)).channels) path.links.push_back(channel);
  if (platform_.checkpoint_store.bandwidth < infinity) path.links.push_back(number_of(s4u::Link::by_name(store_link)));
  for (const int link : path.links) path.latency += links_[link].latency;
  number_detour(path);
  return path;
}

void Infrastructure::number_detour(Path& path) {
  std::vector<s4u::Link*> links;
  for (const int link : path.links) links.push_back(links_[link].link);
  const auto [known, fresh] = detour_numbers_.try_emplace(std::move(links), count_of(detours_));
  if (fresh) detours_.push_back(&known->first);
  path.detour = known->second;
}

s4u::CommPtr Infrastructure::send(NodeId from, NodeId to, int detour, double bytes) {
  const auto size = static_cast<std::uint64_t>(std::min(std::ceil(bytes), 1e18));
  return detour == none ? s4u::Comm::sendto_async(hosts_[from], hosts_[to], size) : send_over(*detours_[detour], size);
}

std::string Infrastructure::link_name(int link) const {
  if (link < count_of(platform_.topology.channels)) return platform_.topology.channels[link].name;
  if (links_[link].link == nullptr) return "no route";
  const std::string& name = links_[link].link->get_name();
  if (!platform_.xml_file.empty() || name == store_link) return name;
  const NodeId node{std::stoi(name.substr(name.find('-') + 1))};
  return name.ends_with("_UP") ? layout_.name(node) + " -> LAN" : "LAN -> " + layout_.name(node);
}

void Infrastructure::set_bandwidth(int link, double bandwidth) {
  if (std::exchange(links_[link].silent, bandwidth == 0) != (bandwidth == 0)) routes_stale_ = true;
  if (bandwidth == 0) return;
  links_[link].nominal = bandwidth;
  links_[link].link->set_bandwidth(bandwidth);
}

void Infrastructure::set_latency(int link, double latency) {
  if (std::exchange(links_[link].latency, latency) != latency) latencies_changed_ = routes_stale_ = true;
}

void Infrastructure::set_up(int link, bool up) {
  if (std::exchange(links_[link].up, up) != up) routes_stale_ = true;
}

std::vector<std::pair<int, int>> Infrastructure::reroute() {
  if (!std::exchange(routes_stale_, false) || platform_.routing == Routing::fixed) return {};
  std::vector<double> bandwidth;
  std::vector<double> latency;
  for (int channel = 0; channel < count_of(platform_.topology.channels); ++channel) {
    bandwidth.push_back(links_[channel].bandwidth());
    latency.push_back(links_[channel].latency);
  }
  Topology next = shortest_routes(platform_, bandwidth, latency);
  std::vector<std::pair<int, int>> changed;
  for (int from = 0; from < next.sites; ++from) {
    for (int to = 0; to < next.sites; ++to) {
      if (next.route(from, to).channels != route(from, to).channels) changed.emplace_back(from, to);
    }
  }
  rerouted_ = std::move(next);
  return changed;
}

}  // namespace mscsim
