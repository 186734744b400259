#pragma once

#include <map>
#include <memory>

#include "control/controller.hpp"
#include "runtime/accuracy.hpp"
#include "runtime/migrator.hpp"
#include "runtime/monitor.hpp"

namespace mscsim {

/// The simulated system: it tells the controller what happens, and carries out its decisions.
/// Only the controller actor changes it.
class Cluster {
 public:
  Cluster(const Experiment& experiment, ResultSink& sink);

  void submit(const Application& application);
  void stop(AppId app);
  void sample();
  void set_rate(OperatorId source, double rate);
  /// These nodes fail or recover. The controller learns of a failure after the detection delay.
  void set_nodes(const std::vector<NodeId>& nodes, bool up);
  /// A channel's bandwidth or state has been changed in the infrastructure.
  void channel_changed(int channel, bool failed);
  void carry_out(const Decision& decision);
  void settle();
  void finish() { plane_->finish(); }

  [[nodiscard]] Summary summary() const;

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  [[nodiscard]] const NodePool& pool() const { return pool_; }
  Controller& controller() { return controller_; }

 private:
  void try_start(AppId app);
  void start(AppId app);
  void write_bandwidth(int channel);
  void log(std::string kind, AppId app);

  const Experiment& experiment_;
  NodeLayout layout_;
  Controller controller_;
  Infrastructure infrastructure_;
  Agenda agenda_;
  RunningGraph graph_;
  World world_;
  std::unique_ptr<DataPlane> plane_;
  NodePool pool_;
  Roster roster_;
  Monitor monitor_;
  Migrator migrator_;
  AccuracyTally accuracy_;
  std::map<AppId, Appointment> starting_;   ///< Admitted, and waiting for their nodes.
  std::map<OperatorId, double> rates_set_;  ///< By events, for sources that have yet to start.
  std::int64_t adaptations_ = 0;
  std::int64_t declined_ = 0;
};

}  // namespace mscsim
