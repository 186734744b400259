#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/channel_list.hpp"
#include "model/engine.hpp"
#include "model/error.hpp"
#include "model/ids.hpp"
#include "model/numeric.hpp"
#include "model/pool.hpp"
#include "model/rate_schedule.hpp"

namespace mscsim {

/// An engine as one site offers it. A replica takes one slot, unless the engine shares slots.
struct EngineOffer {
  int engine = 0;
  double slots = infinity;
  double memory = infinity;
};

struct Site {
  std::string name;
  int nodes = 1;
  double lan_bandwidth = 1.25e9;  ///< Bytes a second into, and out of, each node.
  double lan_latency = 1e-4;      ///< Seconds from node to node; half of it to or from the site's gateway.
  double node_memory = infinity;
  double node_price = 0;    ///< Money an hour.
  double egress_price = 0;  ///< Money a gigabyte (10⁹ bytes) that leaves the site.
  double idle_watts = 0;
  double busy_watts = 0;
  std::vector<EngineOffer> engines{EngineOffer{}};
  Location where;
  std::optional<double> capacity;  ///< Replaces the platform's.
  int cores = 0;                   ///< Replaces the platform's, unless it is 0.
  double node_disk = infinity;
  double node_load = 0;  ///< Work units a second that an allocated node spends on itself.
  /// If there are any, they describe its nodes in full, and `nodes` is their sum. `pools_of` covers both cases.
  std::vector<Pool> pools;
  std::string tier;  ///< A label for results, such as "edge".
};

/// A full-duplex link between two sites.
struct WanLink {
  int a = 0;
  int b = 0;
  double bandwidth = 0;                     ///< Bytes a second from a to b.
  double latency = 0;                       ///< One way.
  std::optional<double> bandwidth_back;     ///< From b to a, if that differs.
  std::optional<double> egress_price;       ///< Replaces a's on traffic from a to b.
  std::optional<double> egress_price_back;  ///< Replaces b's on traffic from b to a.
  Location where;
  std::optional<double> latency_back;  ///< From b to a, if that differs.
};

/// How one direction of a link changes over time. The link itself holds the values that it starts with.
struct LinkSchedule {
  enum class Quantity : std::uint8_t { bandwidth, latency };
  int channel = 0;
  Quantity quantity = Quantity::bandwidth;
  RateSchedule values;
};

/// Whether routes stay as they are at the start, or go round links that are down and follow changing latencies.
enum class Routing : std::uint8_t { fixed, dynamic };

/// Whether every host of an XML file is a node of the platform's capacity, or has its own speed, cores and watts.
enum class Hosts : std::uint8_t { uniform, as_declared };

/// What an edge between two engines passes through.
struct Broker {
  double latency = 0.005;
  double cost = 0;  ///< Work units a record, paid by the producer to write it and again by the consumer to read it.
};

/// Where state is written to and restored from.
struct CheckpointStore {
  std::string site;             ///< Empty if there is none, and both are free.
  double bandwidth = infinity;  ///< Bytes a second, for all readers and writers together.

  [[nodiscard]] bool exists() const { return !site.empty(); }
};

/// The work units of one checkpoint, during which a replica takes no record.
struct CheckpointCost {
  double replica = 0;
  double gigabyte = 0;  ///< Of state.

  [[nodiscard]] bool stated() const { return replica > 0 || gigabyte > 0; }
  [[nodiscard]] double of(int replicas, double state) const { return replica * replicas + gigabyte * state / 1e9; }
};

/// Something between sites whose bytes a second are shared: one direction of a link, or both in some XML files.
struct Channel {
  std::string name;
  double bandwidth = 0;
  double latency = 0;
};

/// The way from a node of one site to a node of another (or to another node of the same site).
struct Route {
  bool exists = false;
  double latency = 0;
  double bandwidth = infinity;  ///< The most that one stream can get.
  double egress_price = 0;      ///< Money a gigabyte.
  ChannelList channels;
};

/// The network as the controller sees it.
struct Topology {
  int sites = 0;
  std::vector<Channel> channels;
  std::vector<Route> routes;  ///< sites × sites, by origin.

  [[nodiscard]] const Route& route(int from, int to) const { return routes[from * sites + to]; }
};

struct Platform {
  double capacity = 0;  ///< C: work units a second of a node, unless its site or pool says otherwise.
  double boot = 0;
  double restart = 0;
  double detection = 0;   ///< Seconds before the controller learns of a failure.
  double checkpoint = 0;  ///< Seconds between checkpoints.
  std::vector<Site> sites;
  std::vector<WanLink> links;  ///< Empty beside an XML file.
  std::vector<Engine> engines{Engine{}};
  Broker broker;
  std::string xml_file;  ///< The SimGrid platform that the sites and the topology describe, if any.
  Topology topology;     ///< From `shortest_routes`, or from the XML file.
  /// Linked sites use their own link even if a detour is quicker, as the regions of a cloud do.
  bool direct_routes = false;
  int cores = 1;
  Routing routing = Routing::fixed;
  std::vector<LinkSchedule> schedules;  ///< The future of its links, which a controller's copy leaves out.
  Hosts hosts = Hosts::uniform;
  std::vector<std::string> xml_warnings;  ///< What the description of an XML file leaves out or rearranges.
  CheckpointStore checkpoint_store;
  CheckpointCost checkpoint_cost;

  /// Positions by name, or `none`.
  [[nodiscard]] int find_site(std::string_view name) const;
  [[nodiscard]] int find_engine(std::string_view name) const;
  [[nodiscard]] double restart_of(int engine) const { return engines[engine].restart.value_or(restart); }
  /// Whether an operator's load can depend on the engines of its neighbours.
  [[nodiscard]] bool broker_costs_work() const { return broker.cost > 0 && engines_make_topics(); }
  /// Whether an edge can be a topic without being declared one.
  [[nodiscard]] bool engines_make_topics() const {
    return engines.size() > 1 || engines[0].repartition == Repartition::broker;
  }
};

/// The kinds of node that a site has, in the order in which its nodes are numbered.
std::vector<Pool> pools_of(const Platform& platform, const Site& site);

/// Shortest-latency routes over a platform's links. Link i gives channel 2i (a to b) and 2i + 1 (b to a).
Topology shortest_routes(const Platform& platform);

/// A route of the platform's topology, once its channels are as in `now`.
Route with_channels(const Platform& platform, int from, int to, const std::vector<Channel>& now);

/// The platform's topology while its channels have these bandwidths and latencies, a bandwidth of 0 being a channel
/// that is down. Fixed routes keep their channels. Dynamic ones go round what is down, and two sites that are cut off
/// from each other keep the route that they have in `platform.topology`, on which their traffic waits.
Topology shortest_routes(const Platform& platform, const std::vector<double>& bandwidth,
                         const std::vector<double>& latency);

/// Both directions of the link between two sites; beside an XML file, every channel on the routes between them.
std::vector<int> channels_between(const Platform& platform, int a, int b);

}  // namespace mscsim
