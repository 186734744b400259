#pragma once

#include "msc/cluster/components.hpp"

namespace mscsim {

/// Branch and bound for graphs with few cycles, of any size. It bounds by the tree programme on a spanning forest, and
/// branches on an edge that the forest left out: its ends are either contracted, or the edge is paid for and deleted.
/// The lowest bound goes first, so `solution`'s bound rises with `steps` even where no proof comes.
void branch_on_edges(const TrafficGraph& graph, Solution& solution, std::int64_t steps);

}  // namespace mscsim
