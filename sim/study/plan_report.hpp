#pragma once

#include <string>

#include "control/preview.hpp"

namespace mscsim {

/// A previewed plan, with what is needed to read it.
struct PlanReport {
  const Experiment& experiment;
  const Preview& preview;
  std::string algorithm;
};

/// If no plan was found, `feasible` is false and `obstacle` says why.
std::string plan_to_json(const PlanReport& report);

/// An operator's replicas on one site and engine.
struct OperatorPart {
  int site = 0;
  int engine = 0;
  int replicas = 0;
  double share = 0;
  double load = 0;
};
/// The largest share first. `loads` is by replica, if they are wanted.
std::vector<OperatorPart> parts_of(const Replicas& replicas, const std::vector<double>& loads = {});

}  // namespace mscsim
