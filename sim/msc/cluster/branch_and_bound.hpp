#pragma once

#include "msc/cluster/components.hpp"

namespace mscsim {

/// Proves `solution` optimal or replaces it by the optimum, if `steps` search nodes are enough; otherwise it may still
/// improve the partition and the bound. Russian doll search (Verfaillie, Lemaître and Schiex 1996): it solves the last
/// vertex, then the last two, and so on, and each optimum bounds the searches after it. Leaves large graphs alone.
void branch_and_bound(const TrafficGraph& graph, Solution& solution, std::int64_t steps);

}  // namespace mscsim
