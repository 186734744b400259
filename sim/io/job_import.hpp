#pragma once

#include <string>
#include <vector>

#include "model/graph.hpp"

namespace mscsim {

struct ImportedGraph {
  std::string yaml;                   ///< An application in our format, with notes as comments.
  std::vector<std::string> warnings;  ///< What was cut, left out or assumed.
};

/// Converts a Flink plan, a Kafka Streams topology, a Storm Flux file or a DOT graph, told apart by their content.
/// `path` names the text in messages. Other files are read only if `allow_files`. Throws InputError.
ImportedGraph import_job(const std::string& text, const std::string& path, bool allow_files = false);

/// DOT that Graphviz draws, and that imports as the same graph.
std::string graph_to_dot(const Graph& graph);

}  // namespace mscsim
