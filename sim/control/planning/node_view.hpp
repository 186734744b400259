#pragma once

#include "control/planning/units.hpp"

namespace mscsim {

/// The single nodes of a draft, for the placement algorithms that choose among them.
NodeView view_of_nodes(const Draft& draft, const std::vector<Unit>& units);

/// Notes the node that such an algorithm has given each piece, in the order of the pieces.
void note_nodes(Draft& draft, const std::vector<Unit>& units, const NodeView& view);

}  // namespace mscsim
