#pragma once

#include <list>
#include <memory>
#include <optional>

#include "control/books.hpp"
#include "control/decision.hpp"
#include "runtime/monitor.hpp"
#include "runtime/node_pool.hpp"
#include "runtime/roster.hpp"

namespace mscsim {

/// Takes each operator from where it is to where the controller wants it: waits for the nodes to boot, pauses it,
/// sends its state, restarts it. Whatever interrupts that (another order, a failure, a recovery) only changes what is
/// known, and the operator then sets out again from where its state is.
class Migrator {
 public:
  Migrator(const World& world, RunningGraph& graph, DataPlane& plane, NodePool& pool, Roster& roster, Monitor& monitor,
           const Books& books)
      : world_(world), graph_(graph), plane_(plane), pool_(pool), roster_(roster), monitor_(monitor), books_(books) {}

  void deploy(const Deploy& order);
  /// Gives back its nodes. It must not be running.
  void retire(OperatorId id);
  /// When the nodes of an operator that is not running will be ready; infinity while one is down.
  [[nodiscard]] double ready_at(OperatorId id) const { return pool_.ready_at(courses_[id]->target); }
  /// Adds an operator to the running graph.
  void launch(OperatorId id);
  /// It is about to leave the running graph.
  void halt(OperatorId id);
  /// These nodes have just failed or recovered.
  void nodes_changed(const std::vector<NodeId>& nodes);

  /// Writes an operator's line of the deployment history.
  void record(OperatorId id, bool stopped = false) const;
  /// Whether that line names an application. It names only the first few, or a popular operator's would be huge.
  [[nodiscard]] bool lists_user(OperatorId id, AppId app) const;
  /// Adds what migrations and restarts have cost.
  void fill(Totals& totals) const;

 private:
  struct Shipment {
    std::unique_ptr<Transfer> transfer;
    double egress_price = 0;
  };
  struct Course {
    Replicas current;  ///< Where its state is. Both hold their nodes.
    Replicas target;
    std::vector<NodeId> lost;  ///< Nodes of `current` that have failed, with the state on them.
    Deploy order;
    bool counted = true;  ///< The order has been counted as a migration.
    bool underway = false;
    std::list<Shipment> shipments;
    double arrival = 0;
    Appointment next;
    double paused_at = 0;
    double bytes = 0;
    double replay = 0;  ///< Seconds of work to do again, from the last checkpoint.
    double replay_work = 0;
    int restarts = 0;
  };

  void set_out(OperatorId id);
  void send_state(OperatorId id, const Redeployment& change);
  void end_shipment(Course& course, std::list<Shipment>::iterator shipment);
  void abort(Course& course);
  void arrive(OperatorId id);
  void resume(OperatorId id);
  void lose(OperatorId id, NodeId node);
  void set_paused(OperatorId id, bool paused);
  void count_running(OperatorId id, int sign);
  void settle_on_target(OperatorId id);

  World world_;
  RunningGraph& graph_;
  DataPlane& plane_;
  NodePool& pool_;
  Roster& roster_;
  Monitor& monitor_;
  const Books& books_;
  Table<OperatorId, std::unique_ptr<Course>> courses_;
  Peak operators_;
  Peak replicas_;
  Totals spent_;
};

}  // namespace mscsim
