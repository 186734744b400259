#pragma once

#include <simgrid/forward.h>

#include <boost/container/small_vector.hpp>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/node_layout.hpp"
#include "runtime/simgrid_actions.hpp"

namespace mscsim {

/// A SimGrid link: one direction of a full-duplex link, or both of a shared one.
struct NetworkLink {
  simgrid::s4u::Link* link = nullptr;
  double nominal = 0;  ///< Bytes a second while it carries anything.
  bool up = true;
  bool shared = true;   ///< False for a FATPIPE, which gives each stream its whole bandwidth.
  bool silent = false;  ///< Its bandwidth has been set to 0, which SimGrid cannot hold.
  double latency = 0;

  [[nodiscard]] double bandwidth() const { return up && !silent ? nominal : 0; }
};

/// The route between two nodes. It has no links within a node, or between two peers of a Vivaldi zone.
struct Path {
  boost::container::small_vector<int, 4> links;
  double latency = 0;
  int detour =
      none;  ///< If it is not the route that SimGrid has for the two nodes: a number that stands for its links.
};

/// The platform as SimGrid holds it. Making one starts SimGrid, which a process can do only once.
/// Nothing is ever turned off in SimGrid, which would abort on it: a fidelity must itself keep off what is down.
class Infrastructure {
 public:
  Infrastructure(const Platform& platform, const NodeLayout& layout);

  [[nodiscard]] simgrid::s4u::Host* host(NodeId node) const { return hosts_[node]; }
  /// The flops that stand for one work unit on a node. The whole of its host, whatever speed and cores that has,
  /// stands for the capacity that the node has for replicas.
  [[nodiscard]] double flops_per_work(NodeId node) const;

  /// SimGrid's energy plugin is loaded only if some node's power depends on its load.
  [[nodiscard]] bool meters_power() const { return meters_power_; }
  /// If it does: the work units that replicas have done on a node.
  [[nodiscard]] double work_done(NodeId node) const;

  /// The way between two sites as it is now. Only its channels and its price are kept up to date.
  [[nodiscard]] const Route& route(int from, int to) const {
    return (rerouted_ ? *rerouted_ : platform_.topology).route(from, to);
  }
  /// Asks SimGrid, which takes a microsecond or so. Throws InputError if there is no route.
  Path path(NodeId from, NodeId to);
  /// The way from a node to the checkpoint store, or back. The store has one link, for both, to its site's gateway.
  Path store_path(NodeId node, bool to_store);
  /// Starts a communication, on the `detour` of a path. Only for use within `start_action`.
  simgrid::s4u::CommPtr send(NodeId from, NodeId to, int detour, double bytes);
  [[nodiscard]] UnattendedActivities& unattended() { return unattended_; }
  /// The first links are the channels of the platform's topology. Others get their numbers as paths meet them.
  [[nodiscard]] const NetworkLink& link(int link) const { return links_[link]; }
  [[nodiscard]] std::string link_name(int link) const;
  /// These three change a channel. A bandwidth of 0 takes it down until it has another.
  void set_bandwidth(int link, double bandwidth);
  void set_latency(int link, double latency);
  void set_up(int link, bool up);
  /// With dynamic routing, brings the routes up to date with those changes. Returns the pairs of sites whose routes
  /// are now others, in order.
  std::vector<std::pair<int, int>> reroute();

 private:
  int number_of(simgrid::s4u::Link* link);
  void number_detour(Path& path);
  void take_detour(Path& path, const std::vector<int>& channels);

  const Platform& platform_;
  const NodeLayout& layout_;
  bool meters_power_;
  Table<NodeId, simgrid::s4u::Host*> hosts_;
  UnattendedActivities unattended_;
  std::vector<NetworkLink> links_;
  std::unordered_map<const simgrid::s4u::Link*, int> link_numbers_;
  bool latencies_changed_ = false;  ///< SimGrid keeps the first ones, since no communication pays them there.
  bool routes_stale_ = false;
  std::optional<Topology> rerouted_;
  std::map<std::vector<simgrid::s4u::Link*>, int> detour_numbers_;
  std::vector<const std::vector<simgrid::s4u::Link*>*> detours_;
};

}  // namespace mscsim
