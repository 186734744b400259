#include "runtime/simgrid_adapter.hpp"

#include <simgrid/plugins/energy.h>
#include <simgrid/version.h>

#include <algorithm>
#include <csignal>
#include <simgrid/s4u.hpp>

#include "runtime/shared_file.hpp"
#include "runtime/simgrid_detours.hpp"
#include "runtime/simgrid_zone.hpp"
#include "runtime/simulation.hpp"
#include "runtime/xml_file.hpp"

namespace mscsim {
namespace {

namespace s4u = simgrid::s4u;

/// Idle, barely busy and fully busy watts that make the energy plugin count busy seconds.
void count_busy_seconds(s4u::Host& host) {
  std::string watts = "0:0:1";
  for (unsigned long state = 1; state < host.get_pstate_count(); ++state) watts += ",0:0:1";
  host.set_property("wattage_per_state", watts);
}

#if SIMGRID_VERSION >= 40000

s4u::Link* add_link(s4u::NetZone& zone, const std::string& name, double bandwidth) {
  return zone.add_link(name, bandwidth);
}
s4u::Host* add_host(s4u::NetZone& zone, const std::string& name, double speed) { return zone.add_host(name, speed); }

/// SimGrid 4 puts a zone of its own around the file's.
const s4u::NetZone* root_of_file(const s4u::Engine& engine) {
  const s4u::NetZone* world = engine.get_netzone_root();
  return world->get_name() == "_world_" && world->get_children().size() == 1 ? world->get_children()[0] : world;
}

#else

s4u::Link* add_link(s4u::NetZone& zone, const std::string& name, double bandwidth) {
  return zone.create_link(name, bandwidth);
}
s4u::Host* add_host(s4u::NetZone& zone, const std::string& name, double speed) { return zone.create_host(name, speed); }

const s4u::NetZone* root_of_file(const s4u::Engine& engine) { return engine.get_netzone_root(); }

#endif

/// Each node has a full-duplex link to its site's gateway.
s4u::Host* add_node(PlatformZone& zone, const Platform& platform, int site, const std::string& name) {
  s4u::Host* host = add_host(*zone.get_iface(), name, platform.capacity)->seal();
  const auto one_way = [&](const char* direction) {
    s4u::Link* link = add_link(*zone.get_iface(), name + direction, platform.sites[site].lan_bandwidth);
    return link->set_latency(platform.sites[site].lan_latency / 2)->seal();
  };
  zone.add_port(*host, {site, one_way("_UP"), one_way("_DOWN")});
  return host;
}

std::vector<s4u::Host*> hosts_in(const s4u::NetZone& zone, bool with_children) {
  std::vector<s4u::Host*> hosts = zone.get_all_hosts();
  // SimGrid 4 lists those of the zone's children too.
  std::erase_if(hosts, [&](const s4u::Host* host) { return host->get_englobing_zone() != &zone; });
  for (const s4u::NetZone* child : with_children ? zone.get_children() : std::vector<s4u::NetZone*>())
    std::ranges::copy(hosts_in(*child, true), std::back_inserter(hosts));
  // Shorter names first, so that node-2 comes before node-10.
  std::ranges::sort(hosts, {}, [](const s4u::Host* host) {
    return std::tuple(std::string_view(host->get_englobing_zone()->get_name()), host->get_name().size(),
                      std::string_view(host->get_name()));
  });
  return hosts;
}

}  // namespace

void start_simgrid(bool meter_power) {
  if (s4u::Engine::has_instance()) throw std::logic_error("a process can hold only one simulation: use run_in_child");
  std::vector<std::string> words{"mscsim",
                                 "--log=root.thres:error",
                                 "--cfg=network/model:CM02",
                                 "--cfg=network/TCP-gamma:1e30",
                                 "--cfg=network/crosstraffic:0",
                                 "--cfg=debug/clean-atexit:no",
                                 "--cfg=contexts/stack-size:16384"};
#ifdef MSCSIM_SANITIZED
  words.emplace_back("--cfg=contexts/factory:thread");
#endif
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  int count = count_of(arguments);
  arguments.push_back(nullptr);
  struct sigaction on_interrupt {};
  sigaction(SIGINT, nullptr, &on_interrupt);
  static const s4u::Engine* const engine = new s4u::Engine(&count, arguments.data());
  sigaction(SIGINT, &on_interrupt, nullptr);
  if (engine == nullptr || !meter_power) return;
  s4u::Host::on_creation_cb(count_busy_seconds);
  sg_host_energy_plugin_init();
}

std::string simgrid_version() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  sg_version_get(&major, &minor, &patch);
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

std::vector<s4u::Host*> build_platform(const Platform& platform, const NodeLayout& layout) {
  PlatformZone& zone = PlatformZone::add_to_engine(platform.topology);
  s4u::NetZone& root = *zone.get_iface();
  std::vector<s4u::Host*> hosts;
  hosts.reserve(layout.total());
  for (int node = 0; node < layout.total(); ++node)
    hosts.push_back(add_node(zone, platform, layout.site_of(NodeId{node}), "node-" + std::to_string(node)));
  for (int number = 0; const Channel& channel : platform.topology.channels) {
    const double bandwidth = channel.bandwidth > 0 ? channel.bandwidth : 1;  // SimGrid aborts on 0.
    zone.add_channel(
        add_link(root, "channel-" + std::to_string(number++), bandwidth)->set_latency(channel.latency)->seal());
  }
  if (platform.checkpoint_store.bandwidth < infinity)
    add_link(root, store_link, platform.checkpoint_store.bandwidth)->seal();
  if (platform.routing == Routing::dynamic || platform.checkpoint_store.exists()) add_detour_zone(root);
  root.seal();
  s4u::Engine::get_instance()->seal_platform();
  return hosts;
}

std::vector<XmlSite> load_platform(const std::string& path) {
  const s4u::Engine& engine = *s4u::Engine::get_instance();
  const SharedFile cleaned;
  cleaned.append(read_xml_file(path).text);
  engine.load_platform(cleaned.path());
  engine.seal_platform();
  std::vector<XmlSite> groups;
  std::vector<const s4u::NetZone*> zones;  // Of each group; null for one host.
  const s4u::NetZone* root = root_of_file(engine);
  const auto add = [&](XmlSite group, const s4u::NetZone* zone) {
    if (zone != nullptr) group.hosts = hosts_in(*zone, zone != root);
    if (group.hosts.empty()) return;
    groups.push_back(std::move(group));
    zones.push_back(zone);
  };
  add({root->get_name()}, root);
  for (const s4u::NetZone* zone : root->get_children()) add({zone->get_name()}, zone);
  for (int parent = 0; parent < count_of(groups); ++parent) {
    if (zones[parent] == nullptr) continue;
    const int depth = groups[parent].depth + 1;
    for (s4u::Host* host : hosts_in(*zones[parent], false)) add({host->get_name(), {host}, parent, depth}, nullptr);
    if (zones[parent] == root) continue;
    for (const s4u::NetZone* zone : zones[parent]->get_children()) add({zone->get_name(), {}, parent, depth}, zone);
  }
  return groups;
}

s4u::ActorPtr start_actor(const std::string& name, s4u::Host* host, const std::function<void()>& body) {
  return s4u::Actor::init(name, host)->start(body);
}

}  // namespace mscsim
