#pragma once

#include <optional>

#include "control/decision.hpp"
#include "control/migration_cost.hpp"
#include "control/planner.hpp"
#include "model/id_set.hpp"
#include "model/measurements.hpp"

namespace mscsim {

/// Adopts plans: books them, writes them into the decision at hand, and remembers what was expected of them.
class Dispatch {
 public:
  explicit Dispatch(Books& books) : books_(books) {}

  void begin(double now) { now_ = now; }
  [[nodiscard]] double now() const { return now_; }
  [[nodiscard]] bool has_deploys() const { return !decision_.deploys.empty(); }
  Decision take() { return std::exchange(decision_, {}); }

  void log(LogEntry entry);
  void warn(const std::string& application, std::string message);
  /// `concern` is whose plan it is: the cost that is now expected for each of them will be checked against a sample.
  void adopt(const Concern& concern, const std::vector<OperatorPlan>& changes, Cause cause, const std::string& trigger);
  void admit(AppId app) { decision_.admitted.push_back(app); }
  void retire(AppId app, const std::vector<OperatorId>& operators);
  /// Reports the outcome of a forecast, if the sample is the first clean one since it was made.
  void check_forecast(const AppSample& sample);

  /// When a running operator was last told to move.
  [[nodiscard]] double last_moved(OperatorId id) const {
    return moved_at_.holds(id) ? moved_at_[id].value_or(-infinity) : -infinity;
  }
  /// When an operator was last moved that is the application's alone, or for its sake.
  [[nodiscard]] double last_moved(AppId app) const {
    return changed_at_.holds(app) ? changed_at_[app].value_or(-infinity) : -infinity;
  }
  void note_moved_for(AppId app) { changed_at_.reach(app) = now_; }
  /// The nodes that have lost load since the last call: where consolidating may pay.
  std::vector<NodeId> take_eased() { return eased_.take(); }
  void ease(NodeId node) { eased_.insert(node); }
  void ease(const Replicas& replicas) {
    for (const Replica& replica : replicas) ease(replica.node);
  }

 private:
  struct Forecast {
    double time = 0;
    ByDimension costs;
  };

  Books& books_;
  double now_ = 0;
  Decision decision_;
  Table<AppId, std::optional<Forecast>> forecasts_;
  Table<OperatorId, std::optional<double>> moved_at_;
  Table<AppId, std::optional<double>> changed_at_;
  IdSet<NodeId> eased_;
};

}  // namespace mscsim
