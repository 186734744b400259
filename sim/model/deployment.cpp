#include "model/deployment.hpp"

#include <algorithm>
#include <cmath>

namespace mscsim {
namespace {

constexpr double negligible_share = 1e-9;

bool same_process(const Replica& a, const Replica& b) { return a.node == b.node && a.engine == b.engine; }

/// The replicas of `after` with no predecessor in the same process (with `compare_shares`: none at least as large).
int count_unmatched(const Replicas& before, const Replicas& after, bool compare_shares) {
  std::vector<bool> taken(before.size());
  int unmatched = 0;
  for (const Replica& replica : after) {
    std::size_t i = 0;
    while (i < before.size() && (taken[i] || !same_process(before[i], replica) ||
                                 (compare_shares && before[i].share < replica.share - negligible_share))) {
      ++i;
    }
    if (i < before.size()) {
      taken[i] = true;
    } else {
      ++unmatched;
    }
  }
  return unmatched;
}

/// Where replicas share threads or slots, their index says with which others, and so it is part of their place.
int count_regrouped(const Replicas& before, const Replicas& after) {
  int regrouped = 0;
  for (int r = 0; r < std::min(count_of(before), count_of(after)); ++r) {
    const bool shares = after[r].thread != none || after[r].slot != none;
    if (before[r].thread != after[r].thread || (shares && !same_process(before[r], after[r]))) ++regrouped;
  }
  return regrouped;
}

}  // namespace

Redeployment redeployment(const Replicas& before, const Replicas& after) {
  Redeployment change;
  const int started = count_unmatched(before, after, false);
  const int stopped = started + count_of(before) - count_of(after);
  change.moved = std::max(started, stopped);
  if (change.moved == 0) change.moved = count_unmatched(before, after, true);
  if (change.moved == 0) change.moved = count_regrouped(before, after);
  if (change.moved == 0) return change;

  Replicas surplus = before;
  Replicas deficit = after;
  const auto hand_over = [&](auto&& near) {
    for (Replica& to : deficit) {
      for (Replica& from : surplus) {
        const double share = std::min(from.share, to.share);
        if (share < negligible_share || !near(from, to)) continue;
        if (!same_process(from, to)) change.handovers.push_back({from, to, share});
        from.share -= share;
        to.share -= share;
      }
    }
  };
  hand_over(same_process);
  hand_over([](const Replica& a, const Replica& b) { return a.node == b.node; });
  hand_over([](const Replica& a, const Replica& b) { return a.site == b.site; });
  hand_over([](const Replica&, const Replica&) { return true; });
  return change;
}

double restart_time(const Platform& platform, std::span<const Replica> replicas) {
  double seconds = 0;
  for (const Replica& replica : replicas) seconds = std::max(seconds, platform.restart_of(replica.engine));
  return seconds;
}

std::vector<std::pair<int, double>> shares_by_site(const Replicas& replicas) {
  std::vector<std::pair<int, double>> shares;
  for (const Replica& replica : replicas) {
    const auto known = std::ranges::find(shares, replica.site, &std::pair<int, double>::first);
    if (known == shares.end()) {
      shares.emplace_back(replica.site, replica.share);
    } else {
      known->second += replica.share;
    }
  }
  return shares;
}

double replica_memory(const Platform& platform, const Operator& spec, const Replica& replica) {
  return spec.memory_at(replica.share) + platform.engines[replica.engine].memory;
}

double share_off_engine(const Replicas& replicas, int engine) {
  double share = 0;
  for (const Replica& replica : replicas) share += replica.engine == engine ? 0 : replica.share;
  return share;
}

double share_between_engines(const Replicas& producers, const Replicas& consumers) {
  double share = 0;
  for (const Replica& from : producers) {
    for (const Replica& to : consumers) share += from.engine == to.engine ? 0 : from.share * to.share;
  }
  return share;
}

}  // namespace mscsim
