#pragma once

#include <simgrid/forward.h>

#include <functional>
#include <string>
#include <vector>

#include "model/node_layout.hpp"

namespace mscsim {

// The calls that SimGrid 4 renames, and those that reach under its public interface.

/// Starts SimGrid, set to give exactly size / bandwidth + latency. It is never shut down: the process just ends.
void start_simgrid(bool meter_power);

/// Builds the sites and links of a platform, and returns its hosts by NodeId. Channel i is the link "channel-i".
std::vector<simgrid::s4u::Host*> build_platform(const Platform& platform, const NodeLayout& layout);

/// The hosts of one site of an XML file, by name.
struct XmlSite {
  std::string name;
  std::vector<simgrid::s4u::Host*> hosts;
};
/// Loads a file. A site is a child of the root zone with hosts in it; the root's own hosts make one more.
std::vector<XmlSite> load_platform(const std::string& path);

simgrid::s4u::ActorPtr start_actor(const std::string& name, simgrid::s4u::Host* host,
                                   const std::function<void()>& body);
/// For one that only waits. Its stack is small enough to come from the heap, and not from the system each time.
simgrid::s4u::ActorPtr start_light_actor(const std::string& name, simgrid::s4u::Host* host,
                                         const std::function<void()>& body);

/// Runs `start`, which starts one communication or execution, and returns the action that carries it out: the only
/// handle by which a running activity can be slowed. The caller must `unref` it.
simgrid::kernel::resource::Action* start_action(const std::function<void()>& start);

/// Limits a running action to a rate: 0 halts it, and infinity frees it. Does nothing once it has ended.
void limit_action(simgrid::kernel::resource::Action& action, double rate);

}  // namespace mscsim
