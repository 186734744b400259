#include "runtime/fluid/resources.hpp"

#include <simgrid/plugins/energy.h>

#include <map>
#include <simgrid/s4u/Exec.hpp>

#include "runtime/simgrid_actions.hpp"

namespace mscsim {
namespace {

/// The share by which a resource's idle time must change before its other users' latencies are worked out again.
/// It is below the error of the queueing formula, and spares a large run most of that work.
constexpr double noticeable_queueing_change = 0.1;

}  // namespace

/// Shows each node's load to SimGrid's energy plugin, as one endless execution at a bounded speed.
class FluidResources::HostLoads {
 public:
  void set(const Infrastructure& infrastructure, NodeId node, double load) {
    simgrid::s4u::Host* host = infrastructure.host(node);
    sg_host_get_consumed_energy(host);  // The plugin must count the old load before it changes.
    auto& action = actions_[node];
    if (action == nullptr) {
      action = start_action(
          [&] { simgrid::s4u::Exec::init()->set_flops_amount(1e200)->set_host(host)->start()->add_ref(); });
    }
    limit_action(*action, load * infrastructure.flops_per_work(node));
  }

 private:
  std::map<NodeId, KernelAction*> actions_;
};

FluidResources::FluidResources(const World& world, RateSolver& solver)
    : world_(world),
      solver_(solver),
      by_node_(world.layout.total(), none),
      loads_(world.experiment.platform, world.layout, world.sink, "load"),
      host_loads_(world.infrastructure.meters_power() ? std::make_unique<HostLoads>() : nullptr) {
  const Platform& platform = world.experiment.platform;
  loads_.write(0);
  for (int channel = 0; channel < count_of(platform.topology.channels); ++channel) {
    const int resource = of_link(channel);
    entries_[resource].gauge.set({world.sink, Series::link, platform.topology.channels[channel].name, 0}, "bytes_per_s",
                                 0);
  }
}

FluidResources::~FluidResources() = default;

int FluidResources::add(double capacity, const Entry& entry) {
  const int resource = solver_.add_resource(capacity);
  entries_.resize(resource + 1);
  entries_[resource] = entry;
  return resource;
}

int FluidResources::of_node(NodeId node) {
  int& resource = by_node_[number(node)];
  if (resource != none) return resource;
  const Pool& kind = world_.layout.kind(node);
  return resource = add(kind.usable(), {.node = node, .cores = kind.usable() / kind.core()});
}

int FluidResources::take(const char* kind, OperatorId owner, double capacity) {
  if (spare_.empty()) spare_.push_back(add(capacity, {}));
  const int resource = spare_.back();
  spare_.pop_back();
  solver_.set_capacity(resource, capacity);
  entries_[resource].of_operator = &of_operators_[{kind, world_.graph[owner].name}];
  return resource;
}

int FluidResources::take_core(OperatorId id, int replica) {
  const RunningOperator& op = world_.graph[id];
  const auto [known, fresh] = by_thread_.try_emplace(physical::thread_of(id, op.replicas, replica));
  if (fresh) known->second = take("core", id, op.tasks[replica].speed);
  entries_[known->second].thread = known->first;
  ++entries_[known->second].takers;
  return known->second;
}

int FluidResources::take_credits(OperatorId consumer, double limit) {
  const int resource = take("credits", consumer, limit);
  ++entries_[resource].takers;
  return resource;
}

void FluidResources::give_back(int resource) {
  Entry& entry = entries_[resource];
  if (--entry.takers > 0) return;
  if (const auto thread = std::exchange(entry.thread, std::nullopt)) by_thread_.erase(*thread);
  set_saturated(entry, false);
  spare_.push_back(resource);
}

Holdup FluidResources::describe(int resource) const {
  const Entry& entry = entries_[resource];
  if (entry.node) return {LimitCause::node, world_.layout.name(*entry.node)};
  if (entry.link != none) return {LimitCause::link, world_.infrastructure.link_name(entry.link)};
  return {entry.thread ? LimitCause::core : LimitCause::credits};
}

int FluidResources::of_link(int link) {
  if (link >= count_of(by_link_)) by_link_.resize(link + 1, none);
  int& resource = by_link_[link];
  if (resource == none) resource = add(world_.infrastructure.link(link).bandwidth(), {std::nullopt, link});
  return resource;
}

double FluidResources::utilization(int resource) const {
  const double capacity = solver_.capacity(resource);
  return capacity > 0 ? std::min(1.0, solver_.load(resource) / capacity) : 0;
}

bool FluidResources::take_queueing_change(int resource) {
  if (resource >= count_of(entries_)) return false;
  Entry& entry = entries_[resource];
  if (!entry.node && entry.link == none) return false;
  const double idle = 1 - utilization(resource);
  if (std::abs(idle - entry.queueing_idle) <= noticeable_queueing_change * idle + 1e-9) return false;
  entry.queueing_idle = idle;
  return true;
}

void FluidResources::set_saturated(Entry& entry, bool saturated) const {
  if (std::exchange(entry.saturated, saturated) == saturated) return;
  Saturation& clock = entry.of_operator != nullptr ? *entry.of_operator : entry.saturation;
  const double now = world_.agenda.now();
  clock = {clock.parts + (saturated ? 1 : -1), now, clock.by(now)};
}

void FluidResources::report_node(NodeId node, Entry& entry, double load) {
  if (host_loads_) host_loads_->set(world_.infrastructure, node, load);
  loads_.set(node, load);
  if (!world_.experiment.output.nodes) return;
  entry.gauge.set({world_.sink, Series::node, world_.layout.name(node), world_.agenda.now()}, "load", load);
}

void FluidResources::report(const std::vector<int>& changed) {
  const Platform& platform = world_.experiment.platform;
  const double now = world_.agenda.now();
  for (const int resource : changed) {
    Entry& entry = entries_[resource];
    // State takes all that the streams leave of a link, so a full link need not hold any record back.
    set_saturated(entry, solver_.saturated(resource) && (entry.link == none || solver_.binds_an_owner(resource)));
    const double load = solver_.load(resource);
    if (load == entry.load) continue;
    if (entry.node) {
      report_node(*entry.node, entry, load);
    } else if (entry.link != none && entry.link < count_of(platform.topology.channels)) {
      entry.gauge.set({world_.sink, Series::link, platform.topology.channels[entry.link].name, now}, "bytes_per_s",
                      load);
    }
    entry.load = load;
  }
  loads_.write(now);
}

std::vector<Bottleneck> FluidResources::bottlenecks() const {
  const double now = world_.agenda.now();
  std::vector<Bottleneck> all;
  for (const Entry& entry : entries_) {
    const double seconds = entry.saturation.by(now);
    if (seconds == 0) continue;
    all.push_back(entry.node ? Bottleneck{"node", world_.layout.name(*entry.node), seconds}
                             : Bottleneck{"link", world_.infrastructure.link_name(entry.link), seconds});
  }
  for (const auto& [whose, saturation] : of_operators_) {
    if (saturation.by(now) > 0) all.push_back({whose.first, whose.second, saturation.by(now)});
  }
  return all;
}

}  // namespace mscsim
