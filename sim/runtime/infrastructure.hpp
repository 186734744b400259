#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/node_layout.hpp"

namespace simgrid::s4u {
class Host;
class Link;
}  // namespace simgrid::s4u

namespace mscsim {

/// A SimGrid link: one direction of a full-duplex link, or both of a shared one.
struct NetworkLink {
  simgrid::s4u::Link* link = nullptr;
  double nominal = 0;  ///< Bytes a second while it is up.
  bool up = true;
  bool shared = true;  ///< False for a FATPIPE, which gives each stream its whole bandwidth.

  [[nodiscard]] double bandwidth() const { return up ? nominal : 0; }
};

/// The route between two nodes. It has no links within a node, or between two peers of a Vivaldi zone.
struct Path {
  boost::container::small_vector<int, 4> links;
  double latency = 0;
};

/// The platform as SimGrid holds it. Making one starts SimGrid, which a process can do only once.
/// Nothing is ever turned off in SimGrid, which would abort on it: a fidelity must itself keep off what is down.
class Infrastructure {
 public:
  /// `meter_power` loads SimGrid's energy plugin, set to count each host's busy seconds.
  Infrastructure(const Platform& platform, const NodeLayout& layout, bool meter_power);

  [[nodiscard]] simgrid::s4u::Host* host(NodeId node) const { return hosts_[node]; }
  /// The flops that stand for one work unit on a node: hosts of an XML file differ in speed, but all have capacity C.
  [[nodiscard]] double flops_per_work(NodeId node) const;

  [[nodiscard]] bool meters_power() const { return meters_power_; }
  /// If it does: the seconds for which a node would have been fully busy with the work that it has done.
  [[nodiscard]] double busy_seconds(NodeId node) const;

  /// Asks SimGrid, which takes a microsecond or so. Throws InputError if there is no route.
  Path path(NodeId from, NodeId to);
  /// The first links are the channels of the platform's topology. Others get their numbers as paths meet them.
  [[nodiscard]] const NetworkLink& link(int link) const { return links_[link]; }
  [[nodiscard]] std::string link_name(int link) const;
  void set_bandwidth(int link, double bandwidth);
  void set_up(int link, bool up) { links_[link].up = up; }

 private:
  int number_of(simgrid::s4u::Link* link);

  const Platform& platform_;
  const NodeLayout& layout_;
  bool meters_power_;
  Table<NodeId, simgrid::s4u::Host*> hosts_;
  std::vector<NetworkLink> links_;
  std::unordered_map<const simgrid::s4u::Link*, int> link_numbers_;
};

}  // namespace mscsim
