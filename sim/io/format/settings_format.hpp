#pragma once

#include "io/format/reading.hpp"
#include "io/text/keys.hpp"

namespace mscsim {

/// The values of an experiment that its own keys do not read.
struct ExperimentParts {
  Node platform, workload, controller, events, failures, truth;
};
struct ControllerParts {
  Node objective, model;
};

ExperimentParts declare_experiment(Keys& keys, Experiment& experiment);
ControllerParts declare_controller(Keys& keys, ControllerSettings& controller, const ReadContext& context);
void declare_objective(Keys& keys, ByDimension& weights);
/// Returns the efficiency rules.
Node declare_truth(Keys& keys, Truth& truth);
void declare_efficiency(Keys& keys, Truth::Efficiency& rule, const PlatformNames& names);

ControllerSettings read_controller(Node node, Reading& reading);
Truth read_truth(Node node, const PlatformNames& names);

}  // namespace mscsim
