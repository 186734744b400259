#include "control/placement_units.hpp"

#include "control/migration_cost.hpp"

namespace mscsim {

PlacementUnit UnitDescriber::describe(const Draft::Unit& unit, const std::vector<double>& visits) const {
  const int choices = count_of(problem_.choices);
  PlacementUnit placed{books_.flow()[draft_.ops[draft_.pieces[unit.pieces[0]].op].id].name,
                       std::vector<double>(choices), std::vector<double>(choices)};
  double most_state = -1;
  for (const int index : unit.pieces) {
    const Draft::Piece& piece = draft_.pieces[index];
    const Draft::Op& op = draft_.ops[piece.op];
    const MergedOperator& merged = books_.flow()[op.id];
    const double passing = request_.concern->visits_of(visits, op.id) * piece.share;
    for (int c = 0; c < choices; ++c) {
      const double load = piece.share * op.load[c];
      placed.load[c] += op.load[c] < infinity ? load : infinity;
      if (op.load[c] == infinity || passing == 0) continue;
      placed.delay[c] +=
          passing * replica_delay(books_, op.id, piece.share, load, problem_.choices[c].engine, poisson_);
    }
    placed.memory += merged.spec->memory_at(piece.share);
    placed.source = placed.source || merged.is_source();
    placed.offered += merged.is_source() ? piece.share * books_[op.id].rate : 0;
    if (piece.origin != nullptr && merged.spec->state * piece.share > most_state) {
      most_state = merged.spec->state * piece.share;
      placed.current = books_.ledger().choice_of(piece.origin->site, piece.origin->engine);
    }
  }
  placed.replicas = count_of(unit.pieces);
  for (int c = 0; c < choices; ++c) placed.load[c] = room_taken(unit, placed, c);
  if (placed.current != none) price_moves(unit, placed);
  return placed;
}

double UnitDescriber::room_taken(const Draft::Unit& unit, const PlacementUnit& placed, int c) const {
  const Choice& choice = problem_.choices[c];
  const double load = placed.load[c];
  const double memory = placed.memory + placed.replicas * platform_.engines[choice.engine].memory;
  if (load == infinity || !fits(memory, platform_.sites[choice.site].node_memory)) return infinity;
  if (!fits(load, problem_.node_capacity) && placed.replicas > 1) return infinity;
  if (!fits(load, platform_.capacity)) {
    if (problem_.may_overload) return load;
    return placed.current == c && !request_.resplit ? std::min(load, problem_.node_capacity) : infinity;
  }
  if (books_.settings().pack) return std::min(load, problem_.node_capacity);
  const bool joins = unit.anchor && unit.anchor->site == choice.site &&
                     fits(books_.ledger()[unit.anchor->node].load + load, problem_.node_capacity);
  return joins ? 0 : problem_.node_capacity;
}

void UnitDescriber::price_moves(const Draft::Unit& unit, PlacementUnit& placed) const {
  placed.move_price.resize(problem_.choices.size());
  for (int c = 0; c < count_of(problem_.choices); ++c) {
    const Choice& choice = problem_.choices[c];
    MoveEstimate move;
    double restart = 0;
    for (const int index : unit.pieces) {
      const Draft::Piece& piece = draft_.pieces[index];
      const Replica* from = piece.origin;
      if (from == nullptr || (from->site == choice.site && from->engine == choice.engine)) continue;
      restart = platform_.restart_of(choice.engine);
      const double bytes = piece.share * books_.flow()[draft_.ops[piece.op].id].spec->state;
      if (bytes == 0 || from->site == choice.site) continue;
      const Route& route = platform_.topology.route(from->site, choice.site);
      if (!route.exists) placed.load[c] = infinity;
      move.wan_bytes += bytes;
      move.egress_money += bytes / 1e9 * route.egress_price;
      move.pause += bytes / transfer_bandwidth(books_, from->site, choice.site);
    }
    move.pause += restart;
    if (request_.price_moves) {
      placed.move_price[c] = weighted_cost(migration_costs(books_, move), problem_.weights, problem_.scales);
    }
  }
}

double UnitDescriber::delay_factor(int unit, const std::vector<double>& visits) const {
  const PlacementUnit& placed = problem_.units[unit];
  const int c = static_cast<int>(std::ranges::min_element(placed.load) - placed.load.begin());
  if (placed.load[c] == infinity || placed.delay[c] == 0) return 0;
  double delay = 0;
  for (const int index : draft_.units[unit].pieces) {
    const Draft::Piece& piece = draft_.pieces[index];
    const Draft::Op& op = draft_.ops[piece.op];
    delay += request_.concern->visits_of(visits, op.id) * piece.share *
             replica_delay(books_, op.id, piece.share, piece.share * op.load[c], problem_.choices[c].engine, poisson_);
  }
  return delay / placed.delay[c];
}

}  // namespace mscsim
