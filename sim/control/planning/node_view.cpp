#include "control/planning/node_view.hpp"

#include <map>

namespace mscsim {
namespace {

/// Where clusters do not share nodes, only the free ones are listed.
std::vector<PlacementNode> usable_nodes(const Draft& draft) {
  const NodeLayout& layout = draft.state.layout();
  std::vector<PlacementNode> nodes;
  for (int index = 0; index < layout.total(); ++index) {
    const NodeId id{index};
    const int site = layout.site_of(id);
    const Occupancy::Use use = draft.occupancy[id];
    if (!draft.state.ledger()[id].up || (use.tenants > 0 && !draft.shares_nodes(site))) continue;
    const Pool& kind = layout.kind(id);
    const double limit = std::max(0.0, node_limit(kind, draft.shapes[site].fill));
    nodes.push_back({id, layout.name(id), site, limit, std::max(0.0, limit - use.claim.load),
                     std::max(0.0, kind.memory - use.claim.memory), kind.cores, kind.price, use.tenants});
  }
  return nodes;
}

}  // namespace

NodeView view_of_nodes(const Draft& draft, const std::vector<Unit>& units) {
  NodeView view{usable_nodes(draft)};
  const Subgraph& graph = draft.graph;
  for (int unit = 0; unit < count_of(units); ++unit) {
    std::map<NodeId, double> traffic;
    const auto add = [&](const Subgraph::Vertex& neighbour, double bytes) {
      if (neighbour.in_scope) return;
      for (const Replica& replica : neighbour.running()) traffic[replica.node] += bytes * replica.share;
    };
    for (const int index : units[unit].pieces) {
      const Draft::Piece& piece = draft.pieces[index];
      for (const int edge : draft.vertex(piece.op).inputs)
        add(graph.vertices[graph.edges[edge].from], piece.share * graph.edges[edge].bytes());
      for (const int edge : draft.vertex(piece.op).outputs)
        add(graph.vertices[graph.edges[edge].to], piece.share * graph.edges[edge].bytes());
    }
    for (const auto& [id, bytes] : traffic) {
      const auto node = std::ranges::lower_bound(view.nodes, id, {}, &PlacementNode::id);
      if (node != view.nodes.end() && node->id == id)
        view.ties.push_back({unit, static_cast<int>(node - view.nodes.begin()), bytes});
    }
  }
  return view;
}

void note_nodes(Draft& draft, const std::vector<Unit>& units, const NodeView& view) {
  auto& shares = draft.placement.node_shares;
  shares.clear();
  for (const Draft::Piece& piece : draft.pieces) shares.push_back({piece.op, piece.choice, piece.share});
  for (int unit = 0; unit < count_of(units); ++unit) {
    const int node = draft.placement.node_of[unit];
    if (node == none) continue;
    for (const int piece : units[unit].pieces) shares[piece].node = view.nodes[node].id;
  }
}

}  // namespace mscsim
