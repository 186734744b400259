#pragma once

#include <string>
#include <vector>

#include "model/graph.hpp"
#include "model/settings.hpp"
#include "msc/clustering.hpp"

namespace mscsim {

/// One application after splitting, ready to be clustered on its own.
struct ReplicaGraph {
  LoadGraph graph;
  std::vector<int> operator_of;    ///< For each vertex, a position in Graph::operators.
  std::vector<std::string> names;  ///< The operator's id; "id#0", "id#1", … if it is split. No two are the same.
};

/// Splits every operator for the rates at the moment when all sources have started. Operators get the same pin if
/// they name the same site and, where a graph names several engines, the same engine. Throws InputError.
ReplicaGraph split_graph(const Graph& graph, double capacity, SplitMode mode);

}  // namespace mscsim
