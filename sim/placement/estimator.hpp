#pragma once

#include <functional>
#include <memory>

#include "model/graph.hpp"
#include "model/platform.hpp"
#include "model/registry.hpp"
#include "model/settings.hpp"

namespace mscsim {

/// One way of running an operator.
struct OperatingPoint {
  int site = 0;
  int engine = 0;
  double rate = 0;  ///< Records a second into all its replicas together.
  int parallelism = 1;
};

/// What the controller believes an operator costs. Every plan, and every decision to adapt, is priced through it.
class CostEstimator {
 public:
  virtual ~CostEstimator() = default;

  /// Work units a second over all replicas; infinity if the engine lacks the function.
  [[nodiscard]] virtual double load(const Operator& op, const OperatingPoint& point) const = 0;

  /// A measurement by the monitor: at `point`, the operator took `load` work units a second.
  virtual void observe(const Operator& /*op*/, const OperatingPoint& /*point*/, double /*load*/) {}
};

/// The load that the declarations give: what the `analytic` estimator answers.
double declared_load(const Platform& platform, const Operator& op, const OperatingPoint& point);

/// The platform outlives the estimator.
using EstimatorFactory = std::function<std::unique_ptr<CostEstimator>(const Platform&, const ControllerSettings&)>;

Registry<EstimatorFactory>& cost_estimators();

}  // namespace mscsim
