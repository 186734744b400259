#include "control/capacity_checks.hpp"

#include <fmt/core.h>

#include "control/room_needs.hpp"

namespace mscsim {

std::string oversized_replica(const Books& books, const Draft& draft, bool may_overload) {
  const Platform& platform = books.platform();
  for (const Draft::Piece& piece : draft.pieces) {
    const Draft::Op& op = draft.ops[piece.op];
    const std::string& name = books.flow()[op.id].name;
    double shortage = infinity;
    double needed = 0;
    for (int c = 0; c < count_of(op.load); ++c) {
      const Choice& choice = books.ledger().choices()[c];
      const double memory = books.memory_of(op.id, {piece.share, {}, choice.site, choice.engine});
      if (op.load[c] == infinity || memory / platform.sites[choice.site].node_memory >= shortage) continue;
      shortage = memory / platform.sites[choice.site].node_memory;
      needed = memory;
    }
    if (!fits(shortage, 1)) {
      return fmt::format(
          "a replica of '{}' needs {:.6g} bytes of memory, and a node has {:.6g}; raise its `parallelism`", name,
          needed, needed / shortage);
    }
    const double load = piece.share * *std::ranges::min_element(op.load);
    if (!may_overload && op.before.empty() && !fits(load, platform.capacity)) {
      return fmt::format(
          "a replica of '{}' needs {:.6g} work units a second, above a node's capacity of {:.6g}; its `parallelism`, "
          "`max_replicas` or hottest key keeps it from being split further",
          name, load, platform.capacity);
    }
  }
  return {};
}

std::string lack_of_room(const Books& books, const PlanRequest& request, const Draft& draft) {
  const Platform& platform = books.platform();
  const double capacity = platform.capacity * request.utilization;
  std::vector<double> needed(platform.sites.size());
  std::vector<RoomNeeds::Need> replicas;
  double total = 0;
  for (const Draft::Piece& piece : draft.pieces) {
    const Draft::Op& op = draft.ops[piece.op];
    const double load = std::min(capacity, piece.share * *std::ranges::min_element(op.load));
    total += load;
    replicas.push_back({load, books[op.id].site});
    if (books[op.id].site != none) needed[books[op.id].site] += load;
  }
  double all_room = 0;
  for (int site = 0; site < count_of(needed); ++site) {
    const double room = books.ledger().spare(site, capacity) + books.ledger().nodes_free(site) * capacity;
    all_room += room;
    if (fits(needed[site], room)) continue;
    return fmt::format(
        "capacity: what is pinned to site '{}' needs {:.6g} work units a second, and it has room for {:.6g}",
        platform.sites[site].name, needed[site], room);
  }
  if (!fits(total, all_room)) {
    return fmt::format("capacity: it needs {:.6g} work units a second, and the platform has room for {:.6g}", total,
                       all_room);
  }
  if (RoomNeeds(std::move(replicas), capacity, {}).may_fit(books.ledger())) return {};
  return fmt::format(
      "capacity: it needs {:.6g} work units a second, and the room that is left on the nodes is in gaps too small for "
      "its replicas",
      total);
}

double broker_overflow(const Draft& draft, double capacity) {
  double overflow = 1;
  for (const Draft::Unit& unit : draft.units) {
    double own = 0;
    for (const int index : unit.pieces) {
      own += draft.pieces[index].share * draft.ops[draft.pieces[index].op].load[unit.choice];
    }
    if (!fits(unit.claim.load, std::max(own, capacity))) overflow = std::max(overflow, unit.claim.load / capacity);
  }
  return overflow;
}

std::optional<OperatorId> overloaded_neighbour(Books& books, const PlanRequest& request, const Plan& plan) {
  if (!plan.found() || !books.platform().broker_costs_work()) return std::nullopt;
  const auto has_room = [&](NodeId node) { return fits(books.ledger()[node].load, books.platform().capacity); };
  std::vector<std::pair<OperatorId, NodeId>> neighbours;
  for_each_edge(books, request.scope, [&](const Input& input, OperatorId consumer) {
    for (const OperatorId end : {input.from, consumer}) {
      for (const Replica& replica : books[end].replicas) {
        if (has_room(replica.node)) neighbours.emplace_back(end, replica.node);
      }
    }
  });
  books.apply(plan.changes);
  const auto victim = std::ranges::find_if_not(neighbours, has_room, &std::pair<OperatorId, NodeId>::second);
  for (const OperatorPlan& change : plan.changes) books.book(change.id, {});
  return victim == neighbours.end() ? std::nullopt : std::optional(victim->first);
}

}  // namespace mscsim
