#include <algorithm>
#include <functional>

#include "runtime/fluid/rate_solver.hpp"

namespace mscsim {
namespace {

/// A resource is saturated if it is within this share of its capacity.
constexpr double saturation_margin = 1e-7;

bool same_rate(double a, double b) { return std::abs(a - b) <= 1e-11 * std::max(a, b); }

}  // namespace

bool RateSolver::saturated(int index) const {
  const Resource& resource = resources_[index];
  return resource.tight && resource.capacity > 0 && resource.load >= resource.capacity * (1 - saturation_margin);
}

void RateSolver::solve(std::vector<int>& changed_streams, std::vector<int>& changed_resources) {
  ++relaxations_;
  fell_back_ = false;
  find_feasible_rates();
  if (loosen_slack()) find_feasible_rates();
  commit(changed_streams, changed_resources);
  fallbacks_ += fell_back_ ? 1 : 0;
}

void RateSolver::propose_rates() {
  while (!touched_.empty()) {
    std::ranges::pop_heap(touched_, std::greater<>());
    const Turn turn = touched_.back();
    const int index = turn.index();
    touched_.pop_back();
    Stream& stream = streams_[index];
    if (turn.order() != stream.order || !std::exchange(stream.touched, false)) continue;
    double rate = stream.demand;
    bool limited_here = true;
    if (stream.junction != none) {
      const Resource& junction = resources_[stream.junction];
      for (const int feed : junction.uses) rate += uses_[feed].usage.sum * streams_[uses_[feed].stream].trial;
      limited_here = junction.buffered;
    }
    if (const double most = limited_here ? stream.lowest.rate : infinity; !fits(rate, most)) rate = most;
    if (same_rate(rate, stream.trial)) continue;
    stream.trial = rate;
    if (!std::exchange(stream.moved, true)) moved_.push_back(index);
    for (const int feed : stream.feeds) touch(resources_[uses_[feed].resource].stream);
  }
  // Trial loads start from the committed ones each time: a catch-up's first trial would drown them in rounding.
  for (const int index : moved_) {
    for (const int use : streams_[index].uses) note_load(uses_[use].resource);
  }
  for (const int resource : loaded_) resources_[resource].trial_load = resources_[resource].load;
  for (const int index : moved_) {
    const Stream& stream = streams_[index];
    for (const int id : stream.uses) {
      const Usage& usage = uses_[id].usage;
      resources_[uses_[id].resource].trial_load +=
          amount_at(usage.sum, usage.exponent, stream.trial) - amount_at(usage.sum, usage.exponent, stream.rate);
    }
  }
}

/// Takes only the worst resource of each stream, since its others may be fine once that one holds it back.
bool RateSolver::tighten_overloaded() {
  const auto overload = [&](int index) {
    const Resource& resource = resources_[index];
    if (resource.tight || fits(resource.trial_load, resource.capacity)) return 0.0;
    return resource.trial_load / resource.capacity;
  };
  std::vector<int> worst;
  for (const int index : moved_) {
    const auto& uses = streams_[index].uses;
    const auto use = std::ranges::max_element(uses, {}, [&](int id) { return overload(uses_[id].resource); });
    if (use != uses.end() && overload(uses_[*use].resource) > 0) worst.push_back(uses_[*use].resource);
  }
  if (worst.empty()) std::ranges::copy_if(loaded_, std::back_inserter(worst), [&](int r) { return overload(r) > 0; });
  for (const int resource : worst) set_tight(resource, true);
  return !worst.empty();
}

bool RateSolver::loosen_slack() {
  bool loosened = false;
  for (const int index : loaded_) {
    const Resource& resource = resources_[index];
    const bool slack = resource.uses.empty() || resource.trial_load < resource.capacity * (1 - saturation_margin);
    if (!resource.tight || !slack) continue;
    set_tight(index, false);
    loosened = true;
  }
  return loosened;
}

void RateSolver::commit(std::vector<int>& changed_streams, std::vector<int>& changed_resources) {
  for (const int index : moved_) {
    Stream& stream = streams_[index];
    stream.moved = false;
    if (std::exchange(stream.rate, stream.trial) != stream.trial) changed_streams.push_back(index);
  }
  for (const int index : loaded_) {
    Resource& resource = resources_[index];
    resource.loaded = false;
    resource.load = resource.trial_load < 1e-12 * resource.load ? 0 : resource.trial_load;
    changed_resources.push_back(index);
  }
  moved_.clear();
  loaded_.clear();
}

}  // namespace mscsim
