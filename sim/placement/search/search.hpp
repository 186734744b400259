#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "placement/search/plan.hpp"

namespace mscsim::placing {

/// What every algorithm keeps: the best whole plan so far, feasible or else closest, and what is left of the budget.
class Search {
 public:
  Search(const Space& space, const PlacementOptions& options);

  /// Sets the budget, unless the user has.
  void default_budget(double candidates);
  /// Counts one candidate, whole or partial.
  void count() {
    if ((++examined_ & 1023) == 0) watch_clock();
  }
  /// Keeps a whole plan if it is the best so far.
  bool offer(const Plan& plan, const Score& score) {
    if (!score.beats(score_, space_->resolution)) return false;
    score_ = score;
    best_ = plan.choices();
    return true;
  }
  Score examine(const Plan& plan) {
    const Score score = plan.score();
    count();
    offer(plan, score);
    return score;
  }
  /// Whether no whole plan that costs at least `bound` could be an improvement.
  [[nodiscard]] bool rules_out(double bound) const {
    return bound == infinity || (score_.feasible() && bound >= score_.cost - space_->resolution);
  }

  /// Runs task(i, its own search, a plan to work on) for each size, and merges what they find. A task may examine
  /// as many candidates as its size, while the budget lasts in task order, so threads do not change the outcome.
  void in_parallel(const std::vector<double>& sizes, const std::function<void(int, Search&, Plan&)>& task);

  [[nodiscard]] const Space& space() const { return *space_; }
  [[nodiscard]] std::uint64_t seed() const { return options_.seed; }
  [[nodiscard]] bool spent() const { return examined_ >= budget_ || cut_off_; }
  [[nodiscard]] std::int64_t left() const { return spent() ? 0 : budget_ - examined_; }
  [[nodiscard]] std::int64_t examined() const { return examined_; }
  [[nodiscard]] bool cut_off() const { return cut_off_; }
  [[nodiscard]] const Score& score() const { return score_; }
  [[nodiscard]] const Choices& best() const { return best_; }

 private:
  void watch_clock();

  const Space* space_;
  PlacementOptions options_;
  std::chrono::steady_clock::time_point start_;
  std::int64_t budget_;
  std::int64_t examined_ = 0;
  bool cut_off_ = false;
  Score score_;
  Choices best_;
};

/// An algorithm offers at least one whole plan to the search, or else proves that none is feasible.
/// It returns true if it has ruled out every plan better than the best.
using Strategy = bool (*)(Search&);

Placement solve(const PlacementProblem& problem, const PlacementOptions& options, Strategy strategy);

}  // namespace mscsim::placing
