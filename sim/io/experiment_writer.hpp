#pragma once

#include <string>

#include "model/experiment.hpp"

namespace mscsim {

/// YAML with every setting spelled out and every trace and graph inline, which reads back to the same experiment.
/// Operators and edges leave out their defaults, and what several applications share is written once.
/// It refers only to `platform.xml_file` and `controller.model`, by the paths that those fields hold.
std::string experiment_to_yaml(const Experiment& experiment);

/// The same for the parts that can be files of their own.
std::string platform_to_yaml(const Platform& platform);
std::string workload_to_yaml(const std::vector<Application>& applications);
std::string graph_file_to_yaml(const Graph& graph);

/// One line of YAML each, which `parse_event` and `read_graph` read back. `yaml_to_json` makes JSON of it.
std::string event_to_yaml(const Event& event, const Platform& platform);
std::string graph_to_yaml(const Graph& graph);
std::string yaml_to_json(const std::string& yaml);

}  // namespace mscsim
