#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/data_plane.hpp"
#include "runtime/fluid/rate_solver.hpp"
#include "runtime/series.hpp"

namespace mscsim {

/// The nodes and links as the solver's resources, each made when first used. It passes their loads on: to the time
/// series, to the list of bottlenecks, and to SimGrid's hosts where power is metered.
class FluidResources {
 public:
  FluidResources(const World& world, RateSolver& solver);
  FluidResources(const FluidResources&) = delete;
  FluidResources& operator=(const FluidResources&) = delete;
  ~FluidResources();

  int of_node(NodeId node);
  int of_link(int link);
  [[nodiscard]] double utilization(int resource) const;
  /// Whether a resource is a node or link whose queues have changed noticeably since this last returned true for it.
  bool take_queueing_change(int resource);

  void report(const std::vector<int>& changed);
  [[nodiscard]] std::vector<Bottleneck> bottlenecks() const;

 private:
  struct Entry {
    std::optional<NodeId> node;
    int link = none;
    double load = 0;
    double queueing_idle = 1;
    std::optional<double> saturated_since;
    double saturated_s = 0;
    Gauge gauge;
  };
  struct SiteLoad {
    double load = 0;
    int busy_nodes = 0;
    Gauge gauge;
  };
  class HostLoads;
  int add(double capacity, const Entry& entry);
  void report_node(NodeId node, Entry& entry, double load, std::vector<int>& sites);

  World world_;
  RateSolver& solver_;
  std::vector<int> by_node_;
  std::vector<int> by_link_;
  std::vector<Entry> entries_;  ///< By resource; a junction's is blank.
  std::vector<SiteLoad> sites_;
  std::unique_ptr<HostLoads> host_loads_;
};

}  // namespace mscsim
