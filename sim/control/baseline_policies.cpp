#include <fmt/core.h>

#include <map>

#include "control/adaptation.hpp"
#include "msc/split.hpp"

namespace mscsim {
namespace {

class PeriodicPolicy : public AdaptationPolicy {
 public:
  explicit PeriodicPolicy(double interval) : interval_(interval), next_(interval) {}

  void on_samples(const std::vector<AppSample>& /*samples*/, Steering& steering) override {
    if (steering.now() < next_) return;
    next_ = steering.now() + interval_;
    for (const AppId app : steering.books().flow().applications()) {
      steering.impose(app, {}, Cause::adaptation, "the interval has passed");
    }
  }

 private:
  double interval_;
  double next_;
};

/// An autoscaler: a rule gives each operator's parallelism. When one changes, or a node that the application shares
/// with something is above `high`, the application is placed again with no thought for the cost of moving.
class ScalingPolicy : public AdaptationPolicy {
 public:
  using Rule = std::function<double(const Books&, const OperatorSample&)>;

  ScalingPolicy(const PolicySettings& settings, Rule rule) : settings_(settings), rule_(std::move(rule)) {}

  void on_samples(const std::vector<AppSample>& samples, Steering& steering) override {
    // A steady application is not sampled again, so its latest sample waits here for the cool-down to end.
    for (const AppSample& sample : samples) latest_[sample.app] = sample;
    for (auto entry = latest_.begin(); entry != latest_.end();) {
      const auto& [app, sample] = *entry;
      const bool running = steering.books().flow().has(app);
      if (running && (steering.cooling(app) || steering.now() < retry_at_.reach(app))) {
        ++entry;
        continue;
      }
      if (running && sample.steady()) review(sample, steering);
      entry = latest_.erase(entry);
    }
  }

 private:
  void review(const AppSample& sample, Steering& steering) {
    const Books& books = steering.books();
    std::vector<std::pair<OperatorId, int>> parallelism;
    std::string trigger;
    for (const OperatorSample& op : sample.operators) {
      const Booking& booking = books[op.id];
      const Operator& spec = *books.flow()[op.id].spec;
      const double most = spec.max_replicas > 0 ? spec.max_replicas : replica_limit;
      const int replicas = count_of(booking.replicas);
      const int wanted = booking.parallelism > 0 ? replicas : static_cast<int>(std::clamp(rule_(books, op), 1.0, most));
      parallelism.emplace_back(op.id, wanted);
      if (!trigger.empty()) continue;
      if (wanted != replicas) {
        trigger = fmt::format("'{}' is {:.0f} % busy on {} replicas", spec.id, 100 * op.utilization, replicas);
      }
      for (const Replica& replica : booking.replicas) {
        const Ledger::Node& node = books.ledger()[replica.node];
        if (trigger.empty() && node.tenants.size() > 1 && node.load > settings_.high * books.platform().capacity) {
          trigger = fmt::format("node {} is above the threshold", books.layout().name(replica.node));
        }
      }
    }
    if (trigger.empty()) return;
    steering.impose(sample.app, std::move(parallelism), Cause::adaptation, trigger);
    retry_at_[sample.app] = steering.now() + settings_.cooldown;
  }

  const PolicySettings& settings_;
  Rule rule_;
  std::map<AppId, AppSample> latest_;
  Table<AppId, double> retry_at_;
};

}  // namespace

std::unique_ptr<AdaptationPolicy> make_periodic_policy(const ControllerSettings& settings) {
  return std::make_unique<PeriodicPolicy>(settings.policy.interval);
}

std::unique_ptr<AdaptationPolicy> make_threshold_policy(const ControllerSettings& settings) {
  return std::make_unique<ScalingPolicy>(settings.policy, [&settings](const Books& books, const OperatorSample& op) {
    const int step = op.utilization > settings.policy.high ? 1 : op.utilization < settings.policy.low ? -1 : 0;
    return count_of(books[op.id].replicas) + step;
  });
}

std::unique_ptr<AdaptationPolicy> make_ds2_policy(const ControllerSettings& settings) {
  // DS2: the rate that an operator would get with nothing held back, over the rate that one replica can sustain.
  return std::make_unique<ScalingPolicy>(settings.policy, [&settings](const Books& books, const OperatorSample& op) {
    if (op.input_rate == 0) return static_cast<double>(count_of(books[op.id].replicas));
    return nodes_for(books[op.id].rate * op.load / op.input_rate, books.platform().capacity * settings.policy.target);
  });
}

}  // namespace mscsim
