#pragma once

#include "placement/search/search.hpp"

/// The placement algorithms, each a `Strategy`. The operator-based and plan-based families are those of Stamatakis
/// et al., "SheerMP: Optimized Streaming Analytics-as-a-Service over Multi-site and Multi-platform Settings", 2022.
namespace mscsim::placing {

// Operator-based: build a plan from scratch, upstream first.

/// Every combination, except those whose first operators already break a constraint. Optimal.
bool exhaustive(Search& search);
/// Best-first over partial plans, by `LowerBound`. Optimal; about 40 bytes for each plan that stays open.
bool astar(Search& search);
/// Keeps the best choice of each operator before going on to the next. O(blocks · choices).
bool greedy(Search& search);

// Plan-based: start from the running plan, or near the sources, and apply migrations, on threads.

/// All plans one migration away, then two, and so on. Optimal.
bool hybrid_bfs(Search& search);
/// Short random runs of migrations from the best plan so far.
bool random_pick(Search& search);
/// Goes on from a plan only if its last migration improved some dimension.
bool heuristic_sky(Search& search);
/// Goes on from the best plan that changing each operator has given. O(blocks² · choices) a round.
bool greedy_lo(Search& search);
/// Goes on from the best plan of all. O(blocks · choices) a round.
bool greedy_ps(Search& search);

/// Branch and bound if the problem is small and half the budget proves an optimum; otherwise `anneal`.
bool automatic(Search& search);
/// Anneals from the best plan so far, until the budget is spent or three walks have ended at the best cost.
void anneal(Search& search);

// Baselines. They keep to the constraints, and only `single_site` looks at the objective.

bool single_site(Search& search);
bool round_robin(Search& search);
bool at_random(Search& search);
bool nearest_source(Search& search);

}  // namespace mscsim::placing
