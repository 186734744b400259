#include "control/draft.hpp"

namespace mscsim {
namespace {

/// An operator's replicas in a draft that has choices, or its running ones.
Replicas replicas_so_far(const Books& books, const PlanRequest& request, const Draft& draft, OperatorId id) {
  const int position = position_in(request.scope, id);
  if (position == none) return books[id].replicas;
  Replicas replicas;
  const Draft::Op& op = draft.ops[position];
  for (int i = op.first_piece; i < op.first_piece + op.pieces; ++i) {
    const Choice& choice = books.ledger().choices()[draft.units[draft.pieces[i].unit].choice];
    replicas.push_back({draft.pieces[i].share, {}, choice.site, choice.engine});
  }
  return replicas;
}

void claim_broker_work(const Books& books, const PlanRequest& request, Draft& draft) {
  for_each_edge(books, request.scope, [&](const Input& input, OperatorId consumer) {
    const double work = books.output_rate(input.from) * books.platform().broker.cost;
    for (const auto& [end, other] : {std::pair(input.from, consumer), std::pair(consumer, input.from)}) {
      const int position = position_in(request.scope, end);
      if (position == none) continue;
      const Replicas own = replicas_so_far(books, request, draft, end);
      const Replicas others = replicas_so_far(books, request, draft, other);
      for (int i = 0; i < count_of(own); ++i) {
        const int unit = draft.pieces[draft.ops[position].first_piece + i].unit;
        draft.units[unit].claim.load += work * share_between_engines({own[i]}, others);
      }
    }
  });
}

}  // namespace

void claim_units(const Books& books, const PlanRequest& request, Draft& draft) {
  for (Draft::Unit& unit : draft.units) {
    const Choice& choice = books.ledger().choices()[unit.choice];
    unit.claim = {};
    for (const int index : unit.pieces) {
      const Draft::Piece& piece = draft.pieces[index];
      const Draft::Op& op = draft.ops[piece.op];
      unit.claim.load += piece.share * op.load[unit.choice];
      unit.claim.memory += books.memory_of(op.id, {piece.share, {}, choice.site, choice.engine});
    }
  }
  if (books.platform().broker_costs_work()) claim_broker_work(books, request, draft);
}

}  // namespace mscsim
