#pragma once

#include <string>

#include "model/experiment.hpp"
#include "model/summary.hpp"

namespace mscsim {

/// A screenful about a run: what it used, and the applications that fared worst.
std::string describe_run(const Experiment& experiment, const Summary& summary);

}  // namespace mscsim
