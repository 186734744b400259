#include "control/planner.hpp"

#include <fmt/core.h>

#include "control/assessment.hpp"
#include "control/capacity_checks.hpp"
#include "control/node_packing.hpp"
#include "control/placement_input.hpp"
#include "control/stopwatch.hpp"

namespace mscsim {
namespace {

/// Times that placement is repeated with less room on a site whose nodes could not take what it was given.
constexpr int repacking_rounds = 4;
/// The share of what it was given that the site may then get: at first, anything less.
constexpr double first_room_kept = 0.999;
constexpr double later_room_kept = 0.8;
/// Times that the split is repeated with smaller replicas, to leave room for a broker's work.
constexpr int headroom_rounds = 4;
/// The factor by which replicas grow, under overload, until there are slots for them.
constexpr double coarsening = 1.2;

/// Halvings in the search for the rates that an overloaded newcomer can reach.
constexpr int reachable_rate_steps = 6;

bool is_new_and_split(const PlanRequest& request, const Plan& plan) {
  return request.scope == request.concern->operators &&
         std::ranges::all_of(plan.changes, [](const OperatorPlan& change) { return change.before.empty(); }) &&
         std::ranges::any_of(plan.changes, [](const OperatorPlan& change) { return change.after.size() > 1; });
}

double unserved_under(Books& books, const PlanRequest& request, const Plan& plan) {
  books.apply(plan.changes);
  const double unserved = assess(books, *request.concern, {}).apart_from_nodes[Dimension::throughput];
  books.revert(plan.changes);
  return unserved;
}

Plan no_plan(std::string obstacle) { return {{}, std::move(obstacle), {}, false}; }

bool load_depends_on_choice(const Draft& draft) {
  return std::ranges::any_of(draft.ops, [](const Draft::Op& op) {
    return std::ranges::any_of(op.load, [&](double load) { return load < infinity && load != op.reference; });
  });
}

/// Whether the plan is all on one site and fully served, with one engine, and nothing that differs by site is weighed.
bool nothing_to_gain_elsewhere(const Books& books, const Plan& plan) {
  const ByDimension& weights = books.settings().objective;
  const ByDimension& costs = plan.placement.costs;
  return costs[Dimension::communication] == 0 && costs[Dimension::throughput] == 0 && weights[Dimension::money] == 0 &&
         weights[Dimension::energy] == 0 && weights[Dimension::communication] >= weights[Dimension::cpu] &&
         books.platform().engines.size() == 1 && books.has_declared_loads();
}

/// The operators stay, since pieces point into them.
void take_units(Draft&& from, Draft& to) {
  to.pieces = std::move(from.pieces);
  to.units = std::move(from.units);
}

/// Changes a problem so that its next placement gives less to a site whose nodes could not take the draft's units.
void spare_site(const Draft& draft, int site, double share_kept, PlacementProblem& problem) {
  double given = 0;
  PlacementUnit* largest = nullptr;
  for (int index = 0; index < count_of(draft.units); ++index) {
    const int choice = draft.units[index].choice;
    if (problem.choices[choice].site != site) continue;
    PlacementUnit& unit = problem.units[index];
    given += unit.load[choice];
    if (largest == nullptr || unit.memory > largest->memory) largest = &unit;
  }
  SiteRoom& room = problem.sites[site];
  room.room = std::min(room.room, given) * share_kept;
  room.paid_room = std::min(room.paid_room, room.room);
  if (largest == nullptr || (given > 0 && !problem.may_overload)) return;
  // It is memory that the site lacks, which its room does not count: keep the largest unit away.
  for (int c = 0; c < count_of(problem.choices); ++c) {
    if (problem.choices[c].site == site) largest->load[c] = infinity;
  }
}

}  // namespace

Planner::Planner(Books& books)
    : books_(books), clustering_(clustering_algorithms().find(books.settings().clustering)) {}

Plan Planner::plan(const PlanRequest& request) {
  if (request.scope.empty()) return {};
  Draft draft;
  for (const OperatorId id : request.scope) draft.ops.push_back({id, books_[id].replicas});
  for (auto id = request.scope.rbegin(); id != request.scope.rend(); ++id) books_.book(*id, {});
  Plan plan = plan_within_capacity(request, draft);
  if (const auto victim = overloaded_neighbour(books_, request, plan)) {
    plan =
        no_plan(fmt::format("capacity: the work of passing records through the broker would overload the node of '{}'",
                            books_.flow()[*victim].name));
  }
  if (!plan.found() && request.may_overload) {
    plan = plan_overloaded(request, draft);
    if (plan.found() && is_new_and_split(request, plan)) {
      Plan slower = plan_for_reachable_rates(request, draft);
      if (slower.found() && !fits(unserved_under(books_, request, plan), unserved_under(books_, request, slower)))
        plan = std::move(slower);
    }
  }
  for (const Draft::Op& op : draft.ops) books_.book(op.id, op.before);
  return plan;
}

Plan Planner::plan_within_capacity(const PlanRequest& request, Draft& draft) {
  Sizing sizing{books_.platform().capacity * request.utilization};
  Plan plan = plan_sized(request, sizing, draft);
  if (!load_depends_on_choice(draft)) return plan;
  // That was sized for the least efficient choice. Size it for the one that it got, or for the best.
  sizing.optimistic = true;
  if (plan.found()) {
    for (const Draft::Op& op : draft.ops)
      sizing.choices.push_back(draft.units[draft.pieces[op.first_piece].unit].choice);
  }
  Plan tighter = plan_sized(request, sizing, draft);
  const std::int64_t examined = plan.placement.examined + tighter.placement.examined;
  if (!plan.found() || (tighter.found() && fits(tighter.placement.cost, plan.placement.cost)))
    plan = std::move(tighter);
  plan.placement.examined = examined;
  return plan;
}

/// A plan that is sized for rates that it cannot reach gives its nodes to the wrong operators. This one is within
/// capacity at the largest share of the rates at which any is.
Plan Planner::plan_for_reachable_rates(PlanRequest request, Draft& draft) {
  request.utilization = 1;
  request.keep_slas = false;
  std::vector<std::pair<OperatorId, double>> sources;
  for (const OperatorId id : request.scope) {
    if (books_.flow()[id].is_source()) sources.emplace_back(id, books_[id].rate);
  }
  Plan best = no_plan("no rate fits");
  double share = 0.5;
  for (int step = 2; step <= reachable_rate_steps + 1; ++step) {
    for (const auto& [id, rate] : sources) books_.believe(id, rate * share);
    Plan plan = plan_within_capacity(request, draft);
    share += std::ldexp(plan.found() ? 1 : -1, -step);
    if (plan.found()) best = std::move(plan);
  }
  for (const auto& [id, rate] : sources) books_.believe(id, rate);
  best.overloaded = true;
  return best;
}

Plan Planner::plan_overloaded(const PlanRequest& request, Draft& draft) {
  Sizing sizing{books_.platform().capacity * request.utilization};
  sizing.overloaded = true;
  Plan plan = plan_sized(request, sizing, draft);
  const bool slots_count = std::ranges::any_of(books_.ledger().choices(), [](const Choice& choice) {
    return choice.free_slots < infinity || choice.free_memory < infinity;
  });
  const auto can_coarsen = [&](const Draft::Op& op) { return op.pieces > 1 && op.reference > sizing.capacity; };
  while (!plan.found() && slots_count && std::ranges::any_of(draft.ops, can_coarsen)) {
    sizing.capacity *= coarsening;
    plan = plan_sized(request, sizing, draft);
  }
  plan.overloaded = plan.found();
  return plan;
}

Plan Planner::plan_sized(const PlanRequest& request, Sizing sizing, Draft& draft) {
  const bool may_overload = sizing.overloaded;
  const double capacity = books_.platform().capacity * request.utilization;
  for (int round = 1;; ++round) {
    std::string obstacle = split_draft(books_, request, sizing, draft);
    if (obstacle.empty()) obstacle = oversized_replica(books_, draft, may_overload);
    if (obstacle.empty() && !may_overload) obstacle = lack_of_room(books_, request, draft);
    if (!obstacle.empty()) return no_plan(obstacle);

    Plan plan;
    std::size_t units_tried = 0;
    for (const double share : {1.0, 0.5, 0.25, 0.0}) {
      {
        const Stopwatch watch(timings_.cluster_s);
        cluster_draft(books_, request, clustering_, share * std::min(capacity, sizing.capacity), draft);
      }
      if (draft.units.size() == units_tried) continue;
      units_tried = draft.units.size();
      plan = place_whole_or_parted(request, may_overload, draft);
      if (plan.found() || units_tried == draft.pieces.size()) break;
    }
    if (!plan.found() || may_overload) return plan;
    const double overflow = broker_overflow(draft, capacity);
    if (overflow == 1) return plan;
    if (round == headroom_rounds) {
      if (broker_overflow(draft, books_.platform().capacity) == 1) return plan;
      return no_plan(
          "capacity: the work of writing to and reading from the broker takes a replica above a node's capacity");
    }
    sizing.capacity /= std::max(overflow, 1.05);
  }
}

Plan Planner::place_whole_or_parted(const PlanRequest& request, bool may_overload, Draft& draft) {
  Plan plan = place_and_pack(request, may_overload, draft);
  if (books_.ledger().choices().size() < 2 || (plan.found() && nothing_to_gain_elsewhere(books_, plan))) return plan;
  Draft parted = draft;
  if (!part_free_from_pinned(books_, parted)) return plan;
  Plan other = place_and_pack(request, may_overload, parted);
  const std::int64_t examined = plan.placement.examined + other.placement.examined;
  if (other.found() && (!plan.found() || !fits(plan.placement.cost, other.placement.cost))) {
    plan = std::move(other);
    take_units(std::move(parted), draft);
  }
  plan.placement.examined = examined;
  return plan;
}

Plan Planner::place_and_pack(const PlanRequest& request, bool may_overload, Draft& draft) {
  const ControllerSettings& settings = books_.settings();
  const auto& place = placement_algorithms().find(request.algorithm.empty() ? settings.placement : request.algorithm);
  PlacementProblem problem = placement_problem(books_, request, draft, may_overload);
  std::string crowded;
  for (int round = 0; round < repacking_rounds; ++round) {
    Placement placement;
    {
      const Stopwatch watch(timings_.place_s);
      placement =
          place(problem, {books_.seed(), settings.placement_budget, settings.placement_cutoff, settings.threads});
    }
    repeatable_ = repeatable_ && !placement.cut_off;
    if (placement.choice_of.empty()) {
      if (!crowded.empty()) break;
      return no_plan(placement.obstacle.empty() ? "the search found no feasible plan" : placement.obstacle);
    }
    for (int unit = 0; unit < count_of(draft.units); ++unit) draft.units[unit].choice = placement.choice_of[unit];
    // The problem is about the parted units, so they are joined in a copy.
    std::optional<Draft> rejoined;
    if (draft.units.back().parted_from != none) rejoin_parted(rejoined.emplace(draft));
    Draft& packed = rejoined ? *rejoined : draft;
    claim_units(books_, request, packed);
    const int site = pack_units(books_, request, may_overload, packed);
    if (site == none) {
      if (rejoined) take_units(std::move(*rejoined), draft);
      return {changes_of(draft), {}, std::move(placement), false};
    }
    crowded = fmt::format("capacity: the nodes of site '{}' have too little room or memory left for its replicas",
                          books_.platform().sites[site].name);
    spare_site(draft, site, round == 0 ? first_room_kept : later_room_kept, problem);
  }
  return no_plan(crowded);
}

std::vector<OperatorPlan> Planner::changes_of(const Draft& draft) {
  std::vector<int> clusters;
  for (const Draft::Unit& unit : draft.units) {
    clusters.push_back(unit.anchor && unit.anchor->node == unit.node ? unit.anchor->cluster : next_cluster_++);
  }
  std::vector<OperatorPlan> changes;
  for (const Draft::Op& op : draft.ops) changes.push_back({op.id, op.before, {}});
  for (const Draft::Piece& piece : draft.pieces) {
    const Draft::Unit& unit = draft.units[piece.unit];
    const Choice& choice = books_.ledger().choices()[unit.choice];
    changes[piece.op].after.push_back({piece.share, unit.node, choice.site, choice.engine, clusters[piece.unit]});
  }
  return changes;
}

}  // namespace mscsim
