#pragma once

#include <simgrid/forward.h>

#include <functional>
#include <string>
#include <vector>

#include "model/node_layout.hpp"

namespace mscsim {

// The calls that differ between SimGrid 3 and 4.

/// Starts SimGrid, set to give exactly size / bandwidth + latency. It is never shut down: the process just ends.
void start_simgrid(bool meter_power);

inline constexpr const char* store_link = "checkpoint store";

/// Builds the sites and links of a platform, and returns its hosts by NodeId. Channel i is the link "channel-i".
std::vector<simgrid::s4u::Host*> build_platform(const Platform& platform, const NodeLayout& layout);

/// A group of hosts of an XML file that can be a site.
struct XmlSite {
  std::string name;
  std::vector<simgrid::s4u::Host*> hosts;  ///< By name.
  int parent = none;                       ///< The position of the group that this is a part of.
  int depth = 0;
};
/// Loads a file, and gives its groups in order of depth. At depth 0 are the children of the root zone that have hosts,
/// and the root's own hosts. The parts of a group are its zones and its hosts. Throws InputError.
std::vector<XmlSite> load_platform(const std::string& path);

simgrid::s4u::ActorPtr start_actor(const std::string& name, simgrid::s4u::Host* host,
                                   const std::function<void()>& body);

}  // namespace mscsim
