#include "runtime/xml_platform.hpp"

#include <cstring>
#include <fstream>
#include <map>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include "runtime/child.hpp"
#include "runtime/simgrid_adapter.hpp"

namespace mscsim {
namespace {

namespace s4u = simgrid::s4u;

/// Writes values to a string, or reads them back, by the same sequence of calls.
class Wire {
 public:
  Wire() = default;
  explicit Wire(std::string bytes) : bytes_(std::move(bytes)), reading_(true) {}
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

 private:
  template <class Value>
  void pass(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      if (reading_) {
        std::memcpy(&value, &bytes_[at_], sizeof value);
      } else {
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
      }
      at_ += sizeof value;
    } else if constexpr (std::is_same_v<Value, Site>) {
      (*this)(value.name, value.nodes, value.lan_bandwidth, value.lan_latency);
    } else if constexpr (std::is_same_v<Value, Channel>) {
      (*this)(value.name, value.bandwidth);
    } else if constexpr (std::is_same_v<Value, Route>) {
      (*this)(value.exists, value.latency, value.bandwidth, value.channels);
    } else {
      std::size_t size = value.size();
      pass(size);
      value.resize(size);
      for (auto& item : value) pass(item);
    }
  }

  std::string bytes_;
  std::size_t at_ = 0;
  bool reading_ = false;
};

void pass_platform(Wire& wire, Platform& platform) {
  wire(platform.sites, platform.topology.sites, platform.topology.channels, platform.topology.routes);
}

struct HostRoute {
  std::vector<s4u::Link*> links;
  double latency = 0;
};

HostRoute route_between(const s4u::Host* from, const s4u::Host* to) {
  HostRoute route;
  from->route_to(to, route.links, &route.latency);
  if (route.links.empty() && route.latency == 0) throw std::runtime_error("no route");
  return route;
}

/// Asks for routes from and to every host of two sites, which SimGrid may answer by aborting.
void try_routes(const XmlSite& from, const XmlSite& to) {
  for (const s4u::Host* host : from.hosts) {
    if (host != to.hosts.back()) route_between(host, to.hosts.back());
  }
  for (const s4u::Host* host : to.hosts) {
    if (host != from.hosts.front()) route_between(from.hosts.front(), host);
  }
}

bool survives(const std::function<void()>& attempt) {
  try {
    run_in_child([&] { return attempt(), std::string(); });
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

/// The route between the first hosts of two sites. Its channels are the shared links that the last hosts use too.
Route describe_route(const XmlSite& from, const XmlSite& to, std::map<const s4u::Link*, int>& numbers,
                     Topology& topology) {
  Route route{true};
  const bool within = &from == &to;
  if (within && from.hosts.size() == 1) return route;
  const HostRoute first = route_between(from.hosts.front(), within ? to.hosts[1] : to.hosts.front());
  const HostRoute last = within ? HostRoute{} : route_between(from.hosts.back(), to.hosts.back());
  route.latency = first.latency;
  for (s4u::Link* link : first.links) {
    route.bandwidth = std::min(route.bandwidth, link->get_bandwidth());
    const bool fat = link->get_sharing_policy() == s4u::Link::SharingPolicy::FATPIPE;
    if (fat || std::ranges::find(last.links, link) == last.links.end()) continue;
    const auto [known, fresh] = numbers.try_emplace(link, count_of(topology.channels));
    if (fresh) topology.channels.push_back({link->get_name(), link->get_bandwidth()});
    route.channels.push_back(known->second);
  }
  return route;
}

void check_resources(const std::string& path) {
  const s4u::Engine& engine = *s4u::Engine::get_instance();
  for (const s4u::Host* host : engine.get_all_hosts()) {
    if (host->get_speed() > 0 && std::isfinite(host->get_speed())) continue;
    throw InputError(Location::in(path), "host '" + host->get_name() + "' has no speed; give it a positive one");
  }
  for (const s4u::Link* link : engine.get_all_links()) {
    if (link->get_sharing_policy() == s4u::Link::SharingPolicy::WIFI) {
      throw InputError(Location::in(path),
                       "link '" + link->get_name() + "' is Wi-Fi, which is not modelled; make it SHARED");
    }
    if (link->get_bandwidth() > 0 && link->get_latency() >= 0) continue;
    throw InputError(Location::in(path),
                     "link '" + link->get_name() + "' needs a positive bandwidth, and a latency of 0 or more");
  }
}

Platform load_and_describe(const std::string& path) {
  start_simgrid(false);
  const std::vector<XmlSite> sites = load_platform(path);
  if (sites.empty()) throw InputError(Location::in(path), "the platform has no hosts; add some");
  check_resources(path);
  const bool all_routed = survives([&] {
    for (const XmlSite& from : sites) {
      for (const XmlSite& to : sites) try_routes(from, to);
    }
  });
  Platform platform;
  platform.topology.sites = count_of(sites);
  std::map<const s4u::Link*, int> numbers;
  for (const XmlSite& from : sites) {
    for (const XmlSite& to : sites) {
      const bool routed = all_routed || survives([&] { try_routes(from, to); });
      platform.topology.routes.push_back(routed ? describe_route(from, to, numbers, platform.topology) : Route{});
      if (&from != &to) continue;
      const Route& within = platform.topology.routes.back();
      if (!routed)
        throw InputError(Location::in(path),
                         "some hosts of site '" + from.name + "' have no route between them; add one");
      platform.sites.push_back({from.name, count_of(from.hosts), within.bandwidth, within.latency});
    }
  }
  return platform;
}

/// SimGrid would apply these behind the back of the simulation, which must know every rate and failure.
void refuse_profiles(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw InputError(Location::in(path), "cannot be read; check the path");
  std::string line;
  bool in_comment = false;
  for (int number = 1; std::getline(file, line); ++number) {
    in_comment = in_comment || line.find("<!--") != std::string::npos;
    for (const char* word :
         {"speed_file", "availability_file", "state_file", "bandwidth_file", "latency_file", "<trace"}) {
      if (in_comment || line.find(word) == std::string::npos) continue;
      throw InputError(Location::in(path, number), std::string("'") + word +
                                                       "' changes the platform over time, which only the experiment's "
                                                       "`events` may do; remove it");
    }
    in_comment = in_comment && line.find("-->") == std::string::npos;
  }
}

/// SimGrid's complaint, without its backtrace. Its parser writes "Parse error at FILE:LINE: cause".
InputError refusal(const std::string& path, std::string complaint) {
  complaint = complaint.substr(0, std::min(complaint.find("Backtrace"), std::size_t{600}));
  int line = 0;
  if (const auto at = complaint.find(path + ":"); at != std::string::npos) {
    line = std::atoi(complaint.c_str() + at + path.size() + 1);
    complaint.erase(0, complaint.find(' ', at + path.size()) + 1);
  } else if (const auto tag = complaint.rfind("] "); tag != std::string::npos) {
    complaint.erase(0, tag + 2);
  }
  std::ranges::replace(complaint, '\n', ' ');
  complaint.erase(complaint.find_last_not_of(' ') + 1);
  return {Location::in(path, line), "SimGrid refuses this platform (" + complaint + "); correct the file"};
}

}  // namespace

Platform describe_xml_platform(const std::string& path) {
  refuse_profiles(path);
  try {
    Wire wire(run_in_child([&] {
      Platform platform = load_and_describe(path);
      Wire out;
      pass_platform(out, platform);
      return out.bytes();
    }));
    Platform platform;
    pass_platform(wire, platform);
    platform.xml_file = path;
    return platform;
  } catch (const InputError&) {
    throw;
  } catch (const ChildDied& death) {
    throw refusal(path, death.errors().empty() ? death.what() : death.errors());
  } catch (const std::runtime_error& error) {
    throw refusal(path, error.what());
  }
}

}  // namespace mscsim
