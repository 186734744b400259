#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "control/steering.hpp"
#include "model/registry.hpp"

namespace mscsim {

/// Decides when running applications are planned again.
class AdaptationPolicy {
 public:
  virtual ~AdaptationPolicy() = default;

  /// Called each monitor period. An application has no sample if its last one, of a full steady window, still holds.
  virtual void on_samples(const std::vector<AppSample>& samples, Steering& steering) = 0;
};

/// It may return null, for a policy that never acts.
using AdaptationFactory = std::function<std::unique_ptr<AdaptationPolicy>(const ControllerSettings&)>;

Registry<AdaptationFactory>& adaptation_policies();

std::unique_ptr<AdaptationPolicy> make_cost_aware_policy(const ControllerSettings& settings, Interest interest);
std::unique_ptr<AdaptationPolicy> make_periodic_policy(const ControllerSettings& settings);
std::unique_ptr<AdaptationPolicy> make_threshold_policy(const ControllerSettings& settings);
std::unique_ptr<AdaptationPolicy> make_ds2_policy(const ControllerSettings& settings);

}  // namespace mscsim
