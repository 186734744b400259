#include <algorithm>

#include "runtime/fluid/anderson.hpp"
#include "runtime/fluid/rate_solver.hpp"

namespace mscsim {
namespace {

constexpr int most_mixes = 60;
/// For the junctions to settle under given levels of the real resources.
constexpr int most_junction_rounds = 200;
/// The most that a level changes by in one step, as a share of it.
constexpr double longest_mix = 0.3;

}  // namespace

bool RateSolver::hold(int index) {
  Resource& resource = resources_[index];
  if (resource.level == 0 || resource.level == infinity || resource.capacity == 0) return false;
  if (!std::exchange(resource.held, true)) held_.push_back(index);
  return true;
}

/// Moves the levels of all the real resources that are in motion at once, and lets only the junctions follow by
/// sweeps. Each level is a point's coordinate, as its relative change since it joined. If they do not settle so, the
/// sweeps go on from wherever they have got to.
void RateSolver::extrapolate() {
  AndersonMixer mixer;
  std::vector<double> origins;
  std::vector<double> point;
  bool done = false;
  extrapolating_ = true;
  for (int mix = 0; mix < most_mixes; ++mix) {
    ++relaxations_;
    if (!sweep(most_junction_rounds)) break;
    while (origins.size() < held_.size()) origins.push_back(resources_[held_[origins.size()]].level);
    point.resize(held_.size());
    std::vector<double> residual;
    done = true;
    for (int i = 0; i < count_of(held_); ++i) {
      const double level = resources_[held_[i]].level;
      const double gap = fair_level(held_[i], gather_claims(held_[i])) - level;
      done = done && std::abs(gap) <= level_precision * level;
      residual.push_back(gap / origins[i]);
    }
    if (done) break;

    const std::vector<double> next = mixer.next(point, residual);
    double longest = longest_mix;
    for (int i = 0; i < count_of(held_); ++i)
      longest = std::max(longest, std::abs(next[i] - point[i]) / (1 + point[i]));
    for (int i = 0; i < count_of(held_); ++i) {
      point[i] += (next[i] - point[i]) * longest_mix / longest;
      set_level(held_[i], origins[i] * (1 + point[i]));
    }
  }
  extrapolating_ = false;
  for (const int index : std::exchange(held_, {})) {
    resources_[index].held = false;
    note_load(index);
    if (!done) enqueue(index);
  }
}

}  // namespace mscsim
