#pragma once

#include <string>

#include "model/experiment.hpp"

namespace mscsim {

/// YAML with every default spelled out and every trace and graph inline, which reads back to the same experiment.
/// It refers only to `platform.xml_file` and `controller.model`, by the paths that those fields hold.
std::string experiment_to_yaml(const Experiment& experiment);

}  // namespace mscsim
