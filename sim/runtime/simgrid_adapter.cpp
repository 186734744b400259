#include "runtime/simgrid_adapter.hpp"

#include <simgrid/plugins/energy.h>
#include <simgrid/version.h>

#include <algorithm>
#include <csignal>
#include <simgrid/kernel/resource/Action.hpp>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/s4u.hpp>
#include <simgrid/simix.hpp>

#include "runtime/simulation.hpp"

static_assert(SIMGRID_VERSION < 40000, "SimGrid 4 renames the calls in this file");

namespace mscsim {
namespace {

namespace s4u = simgrid::s4u;
using simgrid::kernel::resource::Action;

/// Idle, barely busy and fully busy watts that make the energy plugin count busy seconds.
void count_busy_seconds(s4u::Host& host) {
  std::string watts = "0:0:1";
  for (unsigned long state = 1; state < host.get_pstate_count(); ++state) watts += ",0:0:1";
  host.set_property("wattage_per_state", watts);
}

/// Each node has a full-duplex link to its site's gateway.
simgrid::kernel::routing::NetPoint* build_site(s4u::NetZone& zone, const Platform& platform, int index, int nodes,
                                               std::vector<s4u::Host*>& hosts) {
  const Site& site = platform.sites[index];
  for (int node = 0; node < nodes; ++node) {
    const std::string name = "node-" + std::to_string(hosts.size());
    hosts.push_back(zone.create_host(name, platform.capacity)->seal());
    auto* link = zone.create_split_duplex_link(name, site.lan_bandwidth);
    link->set_latency(site.lan_latency / 2)->seal();
    zone.add_route(hosts.back()->get_netpoint(), nullptr, nullptr, nullptr, {{link, s4u::LinkInRoute::Direction::UP}},
                   true);
  }
  auto* gateway = zone.create_router("gateway-" + std::to_string(index));
  zone.seal();
  return gateway;
}

void collect_hosts(const s4u::NetZone& zone, std::vector<s4u::Host*>& hosts) {
  std::ranges::copy(zone.get_all_hosts(), std::back_inserter(hosts));
  for (const s4u::NetZone* child : zone.get_children()) collect_hosts(*child, hosts);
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
  s4u::NetZone& root = *s4u::create_full_zone("platform");
  std::vector<s4u::Host*> hosts;
  std::vector<s4u::NetZone*> zones;
  std::vector<simgrid::kernel::routing::NetPoint*> gateways;
  for (int site = 0; site < count_of(platform.sites); ++site) {
    zones.push_back(s4u::create_star_zone("site-" + std::to_string(site))->set_parent(&root));
    gateways.push_back(build_site(*zones.back(), platform, site, layout.size(site), hosts));
  }
  std::vector<s4u::Link*> channels;
  for (const Channel& channel : platform.topology.channels) {
    const double latency = platform.links[channels.size() / 2].latency;
    channels.push_back(root.create_link("channel-" + std::to_string(channels.size()), channel.bandwidth));
    channels.back()->set_latency(latency)->seal();
  }
  for (int from = 0; from < count_of(zones); ++from) {
    for (int to = 0; to < count_of(zones); ++to) {
      const Route& route = platform.topology.route(from, to);
      if (from == to || !route.exists) continue;
      std::vector<s4u::LinkInRoute> links;
      links.reserve(route.channels.size());
      for (const int channel : route.channels) links.emplace_back(channels[channel]);
      root.add_route(zones[from]->get_netpoint(), zones[to]->get_netpoint(), gateways[from], gateways[to], links,
                     false);
    }
  }
  root.seal();
  s4u::Engine::get_instance()->seal_platform();
  return hosts;
}

std::vector<XmlSite> load_platform(const std::string& path) {
  const s4u::Engine& engine = *s4u::Engine::get_instance();
  engine.load_platform(path);
  engine.seal_platform();
  const s4u::NetZone& root = *engine.get_netzone_root();
  std::vector<XmlSite> sites{{root.get_name(), root.get_all_hosts()}};
  for (const s4u::NetZone* zone : root.get_children()) collect_hosts(*zone, sites.emplace_back(zone->get_name()).hosts);
  std::erase_if(sites, [](const XmlSite& site) { return site.hosts.empty(); });
  // Shorter names first, so that node-2 comes before node-10.
  for (XmlSite& site : sites) {
    const auto cluster = [](const s4u::Host* host) { return host->get_englobing_zone()->get_name(); };
    std::ranges::sort(site.hosts, {}, [&](const s4u::Host* host) {
      return std::tuple(cluster(host), host->get_name().size(), host->get_name());
    });
  }
  return sites;
}

s4u::ActorPtr start_actor(const std::string& name, s4u::Host* host, const std::function<void()>& body) {
  return s4u::Actor::create(name, host, body);
}

s4u::ActorPtr start_light_actor(const std::string& name, s4u::Host* host, const std::function<void()>& body) {
  constexpr unsigned stack_kib = 256;
  return s4u::Actor::init(name, host)->set_stacksize(stack_kib)->start(body);
}

Action* start_action(const std::function<void()>& start) {
  // One call into the kernel, so that no other actor can start something in between.
  return simgrid::kernel::actor::simcall_answered([&]() -> Action* {
    const auto& models = s4u::Engine::get_instance()->get_all_models();
    std::vector<std::size_t> before;
    before.reserve(models.size());
    for (auto* model : models) before.push_back(model->get_started_action_set()->size());
    start();
    for (std::size_t i = 0; i < models.size(); ++i) {
      auto& started = *models[i]->get_started_action_set();
      if (started.size() == before[i]) continue;
      started.back().ref();
      return &started.back();
    }
    throw std::logic_error("an activity started without an action");
  });
}

void limit_action(Action& action, double rate) {
  if (action.get_state() != Action::State::STARTED) return;
  if (rate <= 0) {
    if (!action.is_suspended()) action.suspend();
    return;
  }
  if (action.is_suspended()) action.resume();
  action.set_bound(rate == infinity ? -1 : rate);
}

}  // namespace mscsim
