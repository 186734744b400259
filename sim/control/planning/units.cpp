#include "control/planning/units.hpp"

#include "control/planning/delays.hpp"
#include "placement/objective.hpp"

namespace mscsim {
namespace {

/// Where clusters do not share nodes, a unit takes whole ones, unless it joins the rest of its cluster.
double in_whole_nodes(const Draft& draft, const Unit& unit, int site, double load) {
  const double limit = draft.rooms[site].node->capacity;
  const auto& anchor = draft.anchors[unit.cluster];
  const bool joins_anchor =
      anchor && anchor->site == site && fits(draft.occupancy[anchor->node].claim.load + load, limit);
  return joins_anchor || unit.companion_site == site ? 0 : std::max(1.0, nodes_for(load, limit)) * limit;
}

/// The price of bringing a unit's running replicas to a choice; nothing if their state has no route there.
std::optional<double> move_price(const Draft& draft, const Unit& unit, const Choice& choice,
                                 const ByDimension& weights) {
  const Platform& platform = draft.state.platform();
  MoveEstimate move;
  double transfer = 0;
  bool moves = false;
  for (const int index : unit.pieces) {
    const Draft::Piece& piece = draft.pieces[index];
    const Replica* from = piece.origin;
    if (from == nullptr || (from->site == choice.site && from->engine == choice.engine)) continue;
    moves = true;
    const double bytes = piece.share * draft.vertex(piece.op).spec().state;
    if (bytes == 0 || from->site == choice.site) continue;
    const Route& route = platform.topology.route(from->site, choice.site);
    if (!route.exists) return std::nullopt;
    move.state.add(physical::traffic(route, true, bytes), 1);
    transfer += bytes / transfer_bandwidth(draft.state, from->site, choice.site);
  }
  if (!moves || !draft.request.price_moves) return 0;
  const Replica moved{.site = choice.site, .engine = choice.engine};
  move.pause = physical::pause(platform, {&moved, 1}, transfer);
  return weighted_cost(migration_costs(draft.state, move), weights, draft.graph.scales);
}

}  // namespace

std::vector<Unit> units_of(const Draft& draft) {
  std::vector<Unit> units;
  std::vector<boost::container::small_vector<int, 2>> by_cluster(draft.anchors.size());
  const auto op_of = [&](int unit) -> const Draft::Op& { return draft.ops[draft.pieces[units[unit].pieces[0]].op]; };
  for (int index = 0; index < count_of(draft.pieces); ++index) {
    const Draft::Piece& piece = draft.pieces[index];
    auto& siblings = by_cluster[piece.cluster];
    auto unit = std::ranges::find_if(
        siblings, [&](int other) { return have_the_same_choices(op_of(other), draft.ops[piece.op]); });
    if (unit == siblings.end()) {
      unit = siblings.insert(unit, count_of(units));
      units.push_back({.cluster = piece.cluster});
    }
    units[*unit].pieces.push_back(index);
  }
  const auto site_of = [&](int unit) { return only_site_of(draft.choices, op_of(unit).load); };
  for (const auto& siblings : by_cluster) {
    if (siblings.size() < 2) continue;
    const auto pinned = std::ranges::find_if(siblings, [&](int unit) { return site_of(unit) != none; });
    for (const int unit : siblings) {
      if (pinned != siblings.end() && unit != *pinned) units[unit].companion_site = site_of(*pinned);
    }
  }
  return units;
}

double piece_delay(const Draft& draft, const Draft::Piece& piece, int choice) {
  const double load = piece.share * draft.ops[piece.op].load[choice];
  // A piece that will be split further queues as its parts do.
  const double parts =
      draft.uniform ? 1 : std::max(1.0, nodes_for(room_taken(draft, piece, choice), draft.shape_at(choice).core_limit));
  const Replica replica{.share = piece.share / parts, .engine = draft.choices[choice].engine};
  const Subgraph::Vertex& vertex = draft.vertex(piece.op);
  double delay = replica_delay(draft.graph, vertex, replica, draft.pool_at(choice), load / parts);
  const Buffers& buffers = draft.state.platform().engines[replica.engine].buffer;
  for (int input = 0; input < count_of(vertex.inputs) && buffers.size > 0; ++input) {
    // This is the least that the buffers of an edge that is not forward can add: that of a single producer.
    const Subgraph::Edge& edge = draft.graph.edges[vertex.inputs[input]];
    if (edge.input->partitioning == Partitioning::forward || edge.input->buffered) continue;
    delay += edge.share * physical::buffering(buffers, edge.input->record_size, edge.records * replica.share).wait;
  }
  return delay;
}

PlacementUnit describe_unit(const Draft& draft, const Unit& unit, const std::vector<double>& visits,
                            const ByDimension& weights) {
  const int choices = count_of(draft.choices);
  PlacementUnit placed{draft.vertex(draft.pieces[unit.pieces[0]].op).merged->name, std::vector<double>(choices),
                       std::vector<double>(choices)};
  const bool one_engine = draft.state.platform().engines.size() == 1;
  double most_state = -1;
  for (const int index : unit.pieces) {
    const Draft::Piece& piece = draft.pieces[index];
    const Subgraph::Vertex& vertex = draft.vertex(piece.op);
    const double passing = visits[draft.graph.scope[piece.op]] * piece.share;
    std::optional<double> delay;
    for (int c = 0; c < choices; ++c) {
      if (!may_run(draft, piece, c)) {
        placed.load[c] = infinity;
        continue;
      }
      placed.load[c] += room_taken(draft, piece, c);
      if (!delay || !draft.uniform || !one_engine || draft.graph.random) delay = passing * piece_delay(draft, piece, c);
      placed.delay[c] += *delay;
    }
    placed.replicas += piece.needs_slot ? 1 : 0;
    placed.memory += vertex.spec().memory_at(piece.share);
    placed.source = placed.source || vertex.merged->is_source();
    placed.offered += vertex.merged->is_source() ? piece.share * vertex.rate : 0;
    if (piece.origin != nullptr && vertex.spec().state * piece.share > most_state) {
      most_state = vertex.spec().state * piece.share;
      placed.current = draft.state.ledger().choice_of(piece.origin->site, piece.origin->engine);
    }
  }
  if (placed.current != none) placed.move_price.resize(choices);
  for (int c = 0; c < choices; ++c) {
    if (placed.load[c] == infinity) continue;
    const int site = draft.choices[c].site;
    if (!draft.shares_nodes(site) && !draft.attempt.place_singly)
      placed.load[c] = in_whole_nodes(draft, unit, site, placed.load[c]);
    if (placed.current == none) continue;
    const auto price = move_price(draft, unit, draft.choices[c], weights);
    placed.move_price[c] = price.value_or(0);
    if (!price) placed.load[c] = infinity;
  }
  return placed;
}

}  // namespace mscsim
