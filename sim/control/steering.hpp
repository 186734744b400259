#pragma once

#include <string>
#include <utility>
#include <vector>

#include "control/assessment.hpp"
#include "control/dispatch.hpp"

namespace mscsim {

/// For whose sake an application is planned again.
enum class Interest : std::uint8_t { workflow, workload };

/// What an adaptation policy can see and do. Everything that it tries is logged with its three costs.
class Steering {
 public:
  Steering(Books& books, Planner& planner, Dispatch& dispatch)
      : books_(books), planner_(planner), dispatch_(dispatch) {}

  [[nodiscard]] const Books& books() const { return books_; }
  [[nodiscard]] double now() const { return dispatch_.now(); }
  /// Whether something of its own, or for its sake, was moved less than a cool-down ago.
  [[nodiscard]] bool cooling(AppId app) const;
  /// Notes the backlog that a plan must also serve.
  void note(const AppSample& sample) { backlogs_.reach(sample.app) = sample.backlog; }

  /// Adopts the best plan found if cost(new) < cost(current) − cost(migration), by more than the hysteresis.
  /// Returns whether it did.
  bool improve(AppId app, Interest interest, const std::string& trigger);
  /// Empties nodes that have lost load, where that pays by the same rule.
  void consolidate();
  /// Plans an application again, with these numbers of replicas, and adopts the plan whatever the moves cost.
  /// Other operators are split for the target utilisation. Returns the obstacle, if there is no plan.
  std::string impose(AppId app, std::vector<std::pair<OperatorId, int>> parallelism, Cause cause,
                     const std::string& trigger);

 private:
  struct Verdict {
    std::vector<OperatorPlan> changes;
    double current = 0;
    double planned = 0;
    double migration = 0;
    int moved = 0;

    [[nodiscard]] double gain() const { return current - planned - migration; }
  };

  Verdict weigh(const Concern& concern, Interest interest, std::vector<OperatorPlan> changes);
  bool worthwhile(const Verdict& verdict) const;
  /// The best of the plans for each scope, at the target utilisation, at the controller's, and with room to catch up.
  Verdict search(PlanRequest request, const std::vector<std::vector<OperatorId>>& scopes, Interest interest);
  void conclude(const Concern& concern, AppId app, const Verdict& verdict, bool act, Cause cause,
                const std::string& trigger);
  [[nodiscard]] double target() const;
  /// The utilisation that leaves room to serve the backlogs within the horizon.
  double catch_up_utilization(const Concern& concern);
  [[nodiscard]] std::vector<AppId> users_of(const std::vector<OperatorId>& operators) const;

  Books& books_;
  Planner& planner_;
  Dispatch& dispatch_;
  Table<AppId, double> backlogs_;
};

}  // namespace mscsim
