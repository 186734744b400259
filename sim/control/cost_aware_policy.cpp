#include <fmt/core.h>

#include "control/adaptation.hpp"

namespace mscsim {
namespace {

/// SheerMP's rule (Stamatakis et al.): re-plan what degrades, and act if the gain beats the migration.
class CostAwarePolicy : public AdaptationPolicy {
 public:
  CostAwarePolicy(const ControllerSettings& settings, Interest interest)
      : settings_(settings), interest_(interest), next_consolidation_(settings.policy.interval) {}

  void on_samples(const std::vector<AppSample>& samples, Steering& steering) override {
    for (const AppSample& sample : samples) review(sample, steering);
    if (interest_ == Interest::workload && steering.now() >= next_consolidation_) {
      steering.consolidate();
      next_consolidation_ = steering.now() + settings_.policy.interval;
    }
  }

 private:
  /// After a refusal the next attempt waits, twice as long each time, up to the horizon.
  struct Patience {
    double until = 0;
    double wait = 0;
    double offered_rate = 0;
  };

  struct Rise {
    double offered_rate = infinity;
    double since = infinity;
  };

  [[nodiscard]] std::string trigger_of(const AppSample& sample, const Sla& sla) const {
    const double margin = settings_.policy.margin;
    // Two noisy rates often differ. Unless records expire at once, a real shortfall also leaves a backlog.
    if (sample.backlog == 0 && sample.shortfall < 6 * settings_.monitor.noise && sample.latency <= sla.latency)
      return {};
    if (sample.shortfall > margin)
      return fmt::format("falls behind by {:.0f} % of its records", 100 * sample.shortfall);
    const double due_in_horizon = sample.offered_rate * settings_.monitor.horizon;
    if (sample.backlog > (margin - sample.shortfall) * due_in_horizon && sample.shortfall > -margin &&
        due_in_horizon > 0) {
      return fmt::format("is not catching up {:.0f} records", sample.backlog);
    }
    if (const double latency = std::max(sample.latency, sample.oldest_waiting); latency > sla.latency) {
      return fmt::format("latency of {:.3g} s breaks its SLA of {:.3g} s", latency, sla.latency);
    }
    if (sample.shortfall > 1e-6 && sample.admitted_rate < std::min(sla.throughput, sample.offered_rate)) {
      return fmt::format("{:.6g} records/s break its SLA of {:.6g}", sample.admitted_rate, sla.throughput);
    }
    return {};
  }

  /// A window that holds a step shows only part of it, and a plan for that part would be too small. So a rise is waited
  /// out, for one window at most.
  bool still_rising(const AppSample& sample) {
    Rise& rise = rises_.reach(sample.app);
    const double before = std::exchange(rise.offered_rate, sample.offered_rate);
    const bool rising = sample.offered_rate > before * (1 + settings_.policy.margin);
    rise.since = rising ? std::min(rise.since, sample.to) : infinity;
    return rising && rise.since > sample.from;
  }

  void review(const AppSample& sample, Steering& steering) {
    if (still_rising(sample) || !sample.steady() || steering.cooling(sample.app)) return;
    Patience& patience = patience_.reach(sample.app);
    const std::string trigger = trigger_of(sample, steering.books().flow()[sample.app].declared.sla);
    const bool busier = sample.offered_rate > patience.offered_rate * (1 + settings_.policy.margin);
    if (trigger.empty() || busier) patience = {};
    if (trigger.empty() || steering.now() < patience.until) return;
    if (steering.improve(sample.app, interest_, trigger)) {
      patience = {};
      return;
    }
    const double wait = std::min(std::max(2 * patience.wait, settings_.monitor.period), settings_.monitor.horizon);
    patience = {steering.now() + wait, wait, sample.offered_rate};
  }

  const ControllerSettings& settings_;
  Interest interest_;
  double next_consolidation_;
  Table<AppId, Patience> patience_;
  Table<AppId, Rise> rises_;
};

}  // namespace

std::unique_ptr<AdaptationPolicy> make_cost_aware_policy(const ControllerSettings& settings, Interest interest) {
  return std::make_unique<CostAwarePolicy>(settings, interest);
}

}  // namespace mscsim
