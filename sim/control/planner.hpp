#pragma once

#include "control/draft.hpp"
#include "model/summary.hpp"
#include "placement/algorithms.hpp"

namespace mscsim {

/// Splits, clusters, places and packs. Clusters are made before their sites are known, so where they turn out not to
/// fit it tries again with smaller ones, and only then, if it may, overloads nodes.
class Planner {
 public:
  explicit Planner(Books& books);

  /// Leaves the books as they were.
  Plan plan(const PlanRequest& request);

  [[nodiscard]] const Timings& timings() const { return timings_; }
  Timings& timings() { return timings_; }
  /// False once a wall-clock cutoff has stopped a search.
  [[nodiscard]] bool repeatable() const { return repeatable_; }

 private:
  Plan plan_within_capacity(const PlanRequest& request, Draft& draft);
  Plan plan_for_reachable_rates(PlanRequest request, Draft& draft);
  Plan plan_overloaded(const PlanRequest& request, Draft& draft);
  Plan plan_sized(const PlanRequest& request, Sizing sizing, Draft& draft);
  Plan place_whole_or_parted(const PlanRequest& request, bool may_overload, Draft& draft);
  Plan place_and_pack(const PlanRequest& request, bool may_overload, Draft& draft);
  std::vector<OperatorPlan> changes_of(const Draft& draft);

  Books& books_;
  const ClusteringAlgorithm& clustering_;
  Timings timings_;
  int next_cluster_ = 0;
  bool repeatable_ = true;
};

}  // namespace mscsim
