#pragma once

#include "msc/cluster/components.hpp"

namespace mscsim {

/// Branch and bound for small graphs, however dense. Russian doll search (Verfaillie, Lemaître and Schiex 1996): it
/// solves the last vertex, then the last two, and so on, and each optimum bounds the searches after it. If `steps`
/// looks at an edge are too few for a proof, or the graph is large, it may still raise `solution`'s bound.
void branch_on_vertices(const TrafficGraph& graph, Solution& solution, std::int64_t steps);

}  // namespace mscsim
