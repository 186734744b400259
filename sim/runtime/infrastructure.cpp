#include "runtime/infrastructure.hpp"

#include <simgrid/plugins/energy.h>

#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include "runtime/simgrid_adapter.hpp"

namespace mscsim {

namespace s4u = simgrid::s4u;

Infrastructure::Infrastructure(const Platform& platform, const NodeLayout& layout, bool meter_power)
    : platform_(platform), layout_(layout), meters_power_(meter_power) {
  start_simgrid(meter_power);
  if (platform.xml_file.empty()) {
    for (s4u::Host* host : build_platform(platform, layout)) hosts_.add(host);
  } else {
    const auto sites = load_platform(platform.xml_file);
    for (int site = 0; site < count_of(platform.sites); ++site) {
      const auto loaded = std::ranges::find(sites, platform.sites[site].name, &XmlSite::name);
      if (loaded == sites.end() || count_of(loaded->hosts) < layout.size(site)) {
        throw InputError(
            Location::in(platform.xml_file),
            "it has too few hosts for site '" + platform.sites[site].name + "'; ask for fewer nodes there");
      }
      for (int node = 0; node < layout.size(site); ++node) hosts_.add(loaded->hosts[node]);
    }
  }
  for (const Channel& channel : platform.topology.channels) {
    number_of(
        s4u::Link::by_name(platform.xml_file.empty() ? "channel-" + std::to_string(links_.size()) : channel.name));
  }
}

double Infrastructure::flops_per_work(NodeId node) const {
  return hosts_[node]->get_speed() * hosts_[node]->get_core_count() / platform_.capacity;
}

double Infrastructure::busy_seconds(NodeId node) const { return sg_host_get_consumed_energy(hosts_[node]); }

int Infrastructure::number_of(s4u::Link* link) {
  const auto [known, fresh] = link_numbers_.try_emplace(link, count_of(links_));
  if (fresh && link == nullptr) {
    links_.push_back({nullptr, 1e9, false, true});
  } else if (fresh) {
    links_.push_back(
        {link, link->get_bandwidth(), true, link->get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE});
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
  return path;
}

std::string Infrastructure::link_name(int link) const {
  if (link < count_of(platform_.topology.channels)) return platform_.topology.channels[link].name;
  if (links_[link].link == nullptr) return "no route";
  const std::string& name = links_[link].link->get_name();
  if (!platform_.xml_file.empty()) return name;
  const NodeId node{std::stoi(name.substr(name.find('-') + 1))};
  return name.ends_with("_UP") ? layout_.name(node) + " -> LAN" : "LAN -> " + layout_.name(node);
}

void Infrastructure::set_bandwidth(int link, double bandwidth) {
  links_[link].nominal = bandwidth;
  links_[link].link->set_bandwidth(bandwidth);
}

}  // namespace mscsim
