#pragma once

#include <set>
#include <vector>

#include "runtime/data_plane.hpp"
#include "runtime/peak.hpp"
#include "runtime/series.hpp"

namespace mscsim {

/// The nodes as they really are. One is allocated, and paid for, while it is up and an operator holds it.
class NodePool {
 public:
  explicit NodePool(const World& world);

  void hold(const Replicas& replicas, OperatorId holder);
  void release(const Replicas& replicas, OperatorId holder);
  void set_up(NodeId node, bool up);
  void add_memory(int site, double bytes);

  [[nodiscard]] bool up(NodeId node) const { return nodes_[node].up; }
  /// When all of these held nodes will have booted; infinity if one is down.
  [[nodiscard]] double ready_at(const Replicas& replicas) const;
  [[nodiscard]] const std::vector<OperatorId>& holders(NodeId node) const { return nodes_[node].holders; }

  void write_series();
  /// Sets the node counts and the energy, and adds the price of the nodes.
  void fill(Totals& totals) const;

 private:
  struct Node {
    std::vector<OperatorId> holders;
    bool up = true;
    double ready_at = 0;
    double returned_at = -infinity;
    [[nodiscard]] bool allocated() const { return up && !holders.empty(); }
  };
  struct Pool {
    int allocated = 0;
    int up = 0;
    double node_seconds = 0;
    double since = 0;
    double memory = 0;
    Gauge allocated_gauge, up_gauge, memory_gauge;
  };
  void recount(NodeId node, bool was_allocated);

  World world_;
  Table<NodeId, Node> nodes_;
  std::vector<Pool> sites_;
  std::set<int> changed_sites_;
  Peak allocated_;
};

}  // namespace mscsim
