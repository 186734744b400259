#pragma once

#include <memory>
#include <set>

#include "control/adaptation.hpp"
#include "control/admission.hpp"
#include "control/preview.hpp"

namespace mscsim {

/// Merges, splits, clusters, places and adapts. It sees only these messages, never the simulation: what happened goes
/// in, and a decision comes out.
class Controller {
 public:
  Controller(const Experiment& experiment, const NodeLayout& layout);

  Decision on_submit(double now, AppId app, const Application& application);
  Decision on_stop(double now, AppId app);
  Decision on_samples(double now, const std::vector<AppSample>& samples);
  /// Nodes have been found to be down, or are up again. Operators on those that are down restart where they can.
  Decision on_nodes(double now, const std::vector<NodeId>& nodes, bool up);
  /// A channel's bandwidth has changed; to 0, if it is down.
  void on_bandwidth(int channel, double bandwidth) { books_.ledger().set_bandwidth(channel, bandwidth); }

  /// Orders from the script, for an application that has been admitted. One that cannot be met leaves a warning.
  Decision on_move(double now, AppId app, OperatorId id, int site, int engine);
  Decision on_rescale(double now, AppId app, OperatorId id, int parallelism);
  Decision on_replan(double now, AppId app);

  /// The plan that an application would get. It may leave rounding errors in the books, so use it in a fork.
  Preview preview(double now, AppId unused_id, const Application& application);

  [[nodiscard]] const Books& books() const { return books_; }
  [[nodiscard]] const Planner& planner() const { return planner_; }
  [[nodiscard]] std::string obstacle(AppId app) const { return admission_.obstacle(app); }

 private:
  /// Returns whether some rate fell.
  bool learn_rates(const AppSample& sample);
  void learn_loads(const AppSample& sample);
  std::string force(const Concern& concern, PlanRequest request, Cause cause, const std::string& trigger);
  void restart_stranded();

  Books books_;
  Planner planner_;
  Dispatch dispatch_;
  AdmissionQueue admission_;
  Steering steering_;
  std::unique_ptr<AdaptationPolicy> policy_;
  std::set<OperatorId> stranded_;  ///< Operators with a replica on a node that is down.
  /// An operator that applications share is in each of their samples, and must count once.
  Table<OperatorId, double> rate_seen_at_;
  Table<OperatorId, double> load_seen_at_;
};

}  // namespace mscsim
