#pragma once

#include "placement/search/search.hpp"

/// The placement algorithms, each a `Strategy`. The eight named ones follow Stamatakis et al., "SheerMP", EDBT 2022.
namespace mscsim::placing {

/// Anneals from the best plan so far, until the budget is spent.
void anneal(Search& search);

bool automatic(Search& search);

}  // namespace mscsim::placing
