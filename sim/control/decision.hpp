#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/deployment.hpp"
#include "model/result_sink.hpp"

namespace mscsim {

enum class Cause : std::uint8_t { submission, script, adaptation, failure };

/// Run an operator on these replicas. If it is running elsewhere, it migrates.
struct Deploy {
  OperatorId id{};
  Replicas replicas;
  Cause cause = Cause::submission;
  double estimated_pause = 0;
  double estimated_bytes = 0;
};

/// The controller's answer to one message, to be carried out in the order of these fields.
struct Decision {
  std::vector<OperatorId> retired;  ///< Nothing uses them any more.
  std::vector<Deploy> deploys;
  std::vector<AppId> admitted;  ///< Start them once their nodes are ready.
  std::vector<LogEntry> log;
  std::vector<Prediction> predictions;
};

}  // namespace mscsim
