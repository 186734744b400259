#pragma once

#include <string>

#include "model/experiment.hpp"

namespace mscsim {

/// What the dashboard and outside policies need of an experiment: its platform, its controller and its SLAs.
std::string setup_to_json(const Experiment& experiment);

}  // namespace mscsim
