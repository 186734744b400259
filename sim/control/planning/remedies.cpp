#include "control/planning/remedies.hpp"

#include <array>

#include "control/planning/room_needs.hpp"
#include "control/planning/task_groups.hpp"

namespace mscsim {
namespace {

using Kind = Obstacle::Kind;
using Remedy = bool (*)(const Obstacle&, const Progress&, Attempt&);

constexpr int most_packing_rounds = 4;
constexpr int most_repricings = 2;
constexpr int most_pieces_tried = 32;
constexpr int most_halvings = 3;
/// Each step towards shorter queues plans for this share of the utilisation before it, down to the least.
constexpr double spreading_step = 0.7;
constexpr double least_utilization = 0.1;
/// The fill is raised by a step that doubles each time, and is then narrowed down to within the resolution.
constexpr double first_strain_step = 0.04;
constexpr double last_strain_step = 100;
constexpr double strain_resolution = 1.0025;
/// The bounds on what is moved to make room.
constexpr int most_nodes_cleared = 8;
constexpr int most_strangers = 64;

void forget_packing(Attempt& attempt) {
  attempt.room_limits.clear();
  attempt.packing_rounds = 0;
}

/// Begins again with another scope.
void start_over(const Progress& progress, Attempt& attempt, std::vector<AppId> applications,
                std::vector<OperatorId> scope, bool with_slot_mates = true) {
  Attempt fresh(progress.request);
  fresh.applications = std::move(applications);
  fresh.scope = std::move(scope);
  fresh.keep_slas = attempt.keep_slas;
  fresh.rescoped = attempt.rescoped;
  fresh.engine = attempt.engine;
  if (with_slot_mates) include_slot_mates(progress.state, fresh);
  attempt = std::move(fresh);
}

bool place_singly(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  if (attempt.place_singly || !progress.clusters_bind || progress.state.ledger().choices().size() < 2) return false;
  forget_packing(attempt);
  return attempt.place_singly = true;
}

bool share_slots(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  const auto& engines = progress.state.platform().engines;
  if (attempt.shares_slots || std::ranges::none_of(engines, &Engine::groups_replicas)) return false;
  forget_packing(attempt);
  return attempt.shares_slots = true;
}

bool split_for_the_slowest_core(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  if (progress.uniform || attempt.core == Attempt::Core::slowest) return false;
  attempt.core = Attempt::Core::slowest;
  forget_packing(attempt);
  return true;
}

/// Smaller replicas can be spread over more places, and may fill fewer nodes. It is tried where that is cheap.
bool try_smaller_replicas(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  const bool is_cheap = progress.finest_pieces <= most_pieces_tried && attempt.core == Attempt::Core::cheapest;
  return is_cheap && progress.finest_pieces > static_cast<double>(progress.pieces) &&
         split_for_the_slowest_core(obstacle, progress, attempt);
}

bool take_the_fastest_cores(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  const bool has_pools = progress.state.layout().pools().size() > progress.state.platform().sites.size();
  if (!has_pools || attempt.core != Attempt::Core::cheapest) return false;
  attempt.core = Attempt::Core::fastest;
  return true;
}

bool give_the_site_less(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  if (attempt.packing_rounds == most_packing_rounds || progress.state.platform().sites.size() < 2) return false;
  if (obstacle.sites.empty() || !obstacle.sites[0].packed) return false;
  for (const Obstacle::Place& place : obstacle.sites) {
    attempt.room_limits.emplace_back(place.site, place.packed.value_or(0));
  }
  ++attempt.packing_rounds;
  return true;
}

bool keep_off_the_site(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  if (progress.state.platform().sites.size() < 2) return false;
  attempt.barred.emplace_back(obstacle.op.value(), obstacle.sites[0].site);
  return true;
}

bool price_nodes_as_packed(const Obstacle& obstacle, const Progress& /*progress*/, Attempt& attempt) {
  const auto known = attempt.packed_loosely.size();
  for (const Obstacle::Place& place : obstacle.sites) {
    if (std::ranges::count(attempt.packed_loosely, place.site, &Obstacle::Place::site) == 0)
      attempt.packed_loosely.push_back(place);
  }
  return attempt.packed_loosely.size() > known && ++attempt.repricings <= most_repricings;
}

bool put_throughput_first(const Obstacle& /*obstacle*/, const Progress& /*progress*/, Attempt& attempt) {
  return !std::exchange(attempt.throughput_first, true);
}

bool count_copies(const Obstacle& obstacle, const Progress& /*progress*/, Attempt& attempt) {
  for (const auto& [id, width] : obstacle.widths) attempt.copies[id] = width;
  return true;
}

/// Each channel brings credits of its own.
bool add_channels(const Obstacle& obstacle, const Progress& /*progress*/, Attempt& attempt) {
  if (!attempt.may_widen || obstacle.widths.empty()) return false;
  for (const auto& [id, width] : obstacle.widths) attempt.least_widths[id] = width;
  forget_packing(attempt);
  return true;
}

bool stop_adding_channels(const Obstacle& /*obstacle*/, const Progress& /*progress*/, Attempt& attempt) {
  if (attempt.least_widths.empty()) return false;
  attempt.least_widths.clear();
  attempt.may_widen = false;
  return true;
}

bool shorten_round_trip(const Obstacle& obstacle, const Progress& /*progress*/, Attempt& attempt) {
  attempt.barred.insert(attempt.barred.end(), obstacle.barred.begin(), obstacle.barred.end());
  return !obstacle.barred.empty();
}

/// More replicas, on emptier nodes, queue less.
bool shorten_queues(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  const double utilization = attempt.utilization * spreading_step;
  if (!progress.queues || !attempt.keep_slas || attempt.strain.fill > 0 || utilization < least_utilization)
    return false;
  attempt.utilization = utilization;
  forget_packing(attempt);
  return true;
}

bool waive_slas(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  if (progress.has_plan || !attempt.keep_slas || !progress.request.may.slas) return false;
  attempt.keep_slas = false;
  attempt.utilization = progress.request.utilization;
  if (attempt.core == Attempt::Core::fastest) attempt.core = Attempt::Core::cheapest;
  forget_packing(attempt);
  return true;
}

bool strives_for_slas(const Progress& progress, const Attempt& attempt) {
  return attempt.utilization < progress.request.utilization || attempt.core == Attempt::Core::fastest;
}

/// What was tried for the sake of an SLA has run out of room.
bool stop_striving(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  return strives_for_slas(progress, attempt) && waive_slas(obstacle, progress, attempt);
}

bool may_concede(const Progress& progress, const Attempt& attempt) {
  return !progress.has_plan && attempt.strain.fill == 0 && !strives_for_slas(progress, attempt);
}

/// A request that moves nothing lets the operators that its newcomers share move; one that moves some lets them be.
bool change_scope(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  if (!progress.request.may.other_scope || attempt.rescoped || !may_concede(progress, attempt)) return false;
  std::vector<OperatorId> shared;
  for (const Merged::App& app : progress.merged.applications) {
    std::ranges::copy_if(app.merged.operators, std::back_inserter(shared),
                         [&](OperatorId id) { return !progress.merged.adds(id); });
  }
  if (attempt.scope.empty() && shared.empty()) return false;
  start_over(progress, attempt, attempt.applications,
             attempt.scope.empty() ? sorted_unique(std::move(shared)) : std::vector<OperatorId>{});
  return attempt.rescoped = true;
}

/// The nodes with the widest gaps, on the sites that an obstacle concerns.
std::vector<NodeId> roomiest_nodes(const Obstacle& obstacle, const ControlState& state) {
  std::vector<std::pair<double, NodeId>> gaps;
  for (int pool = 0; pool < count_of(state.layout().pools()); ++pool) {
    const int site = state.layout().site_of_pool(pool);
    if (!obstacle.sites.empty() && std::ranges::count(obstacle.sites, site, &Obstacle::Place::site) == 0) continue;
    for (const auto& [load, node] : state.ledger().listing(pool).in_use | std::views::take(most_nodes_cleared)) {
      gaps.emplace_back(load - state.layout().pools()[pool].usable(), node);
    }
  }
  std::ranges::sort(gaps);
  const auto nodes = gaps | std::views::take(most_nodes_cleared) | std::views::values;
  return {nodes.begin(), nodes.end()};
}

/// Lets the tenants of the roomiest nodes move, so that their gaps can be joined.
bool move_strangers(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  if (!progress.request.may.move_strangers || attempt.moves_strangers || !may_concede(progress, attempt)) return false;
  const ControlState& state = progress.state;
  std::vector<OperatorId> scope;
  std::vector<NodeId> cleared;
  for (const NodeId node : roomiest_nodes(obstacle, state)) {
    const auto& tenants = state.ledger()[node].tenants;
    if (count_of(scope) + count_of(tenants) > most_strangers) continue;
    scope.insert(scope.end(), tenants.begin(), tenants.end());
    cleared.push_back(node);
  }
  if (scope.empty()) return false;
  const auto needs = room_needs(state, progress.merged, attempt.utilization);
  if (!needs || !needs->fit_beside_tenants_of(cleared, state)) return false;
  std::vector<AppId> applications = progress.request.applications;
  for (const OperatorId id : scope) {
    std::ranges::copy(state.flow()[id].users | std::views::take(most_strangers), std::back_inserter(applications));
  }
  start_over(progress, attempt, sorted_unique(std::move(applications)), sorted_unique(std::move(scope)));
  return attempt.rescoped = attempt.moves_strangers = true;
}

/// Tries the middle of what is known to be too little and enough, or full nodes if that lies between them.
bool narrow_strain(Attempt& attempt) {
  Attempt::Strain& strain = attempt.strain;
  if (strain.enough <= strain.too_low * strain_resolution) return false;
  strain.fill = strain.too_low < 1 && strain.enough > 1 ? 1 : std::sqrt(strain.too_low * strain.enough);
  forget_packing(attempt);
  return true;
}

/// Returns whether the obstacle concerns a site that was not yet under strain.
bool widen_strain(const Obstacle& obstacle, Attempt::Strain& strain) {
  if (strain.everywhere) return false;
  const auto known = strain.sites.size();
  for (const Obstacle::Place& place : obstacle.sites) strain.sites.push_back(place.site);
  strain.sites = sorted_unique(std::move(strain.sites));
  strain.everywhere = obstacle.sites.empty();
  return strain.everywhere || strain.sites.size() > known;
}

/// Plans for fuller nodes: past the target up to full ones, then with finer replicas, and only then with overload.
bool fill_nodes_further(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  const Concessions& may = progress.request.may;
  if (!may.target || strives_for_slas(progress, attempt) || (progress.has_plan && attempt.strain.fill == 0))
    return false;
  if (obstacle.kind == Kind::constrained && !progress.divided && !progress.has_plan) return false;
  if (attempt.strain.fill == 0 && attempt.rescoped) {
    // Nothing that runs is moved for a newcomer that overloads the nodes anyway.
    start_over(progress, attempt, progress.request.applications, {});
  }
  Attempt::Strain& strain = attempt.strain;
  const bool first = strain.fill == 0;
  if (first) strain.fill = attempt.utilization;
  const bool widened = widen_strain(obstacle, strain);
  attempt.resplit = true;
  forget_packing(attempt);
  if (widened && !first) return true;

  strain.too_low = std::max(strain.fill, obstacle.least_fill / strain_resolution);
  if (strain.enough < infinity) return narrow_strain(attempt);
  const bool has_the_room = obstacle.kind == Kind::fragmented || obstacle.kind == Kind::unplaced;
  if (strain.fill == 1 && has_the_room && attempt.halvings < most_halvings) return ++attempt.halvings > 0;

  strain.step = strain.step == 0 ? first_strain_step : 2 * strain.step;
  // A replica that overloads its core takes more room as the fill grows, so the sums then tell only the least.
  const bool sums_tell = obstacle.least_fill > strain.fill && strain.fill <= 1;
  double next = sums_tell ? obstacle.least_fill : std::max(obstacle.least_fill, strain.fill * (1 + strain.step));
  if (strain.fill < 1 && (fits(obstacle.least_fill, 1) || !may.overload)) next = std::min(next, 1.0);
  if ((next > 1 && !may.overload) || strain.step > last_strain_step) return false;
  if (next > 1) attempt.halvings = 0;
  strain.fill = next;
  return true;
}

bool ease_strain(const Obstacle& /*obstacle*/, const Progress& /*progress*/, Attempt& attempt) {
  attempt.strain.enough = attempt.strain.fill;
  return narrow_strain(attempt);
}

bool crowd_neighbours(const Obstacle& /*obstacle*/, const Progress& progress, Attempt& attempt) {
  return progress.request.may.overload && !progress.has_plan && !std::exchange(attempt.may_crowd_neighbours, true);
}

/// Gives up on the operator that is in the way, or else on the last, so that the others can run.
bool leave_one_out(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  if (!progress.request.may.leave_out || progress.has_plan || attempt.scope.size() < 2) return false;
  std::vector<OperatorId> scope = attempt.scope;
  if (!obstacle.op || std::erase(scope, *obstacle.op) == 0) scope.pop_back();
  start_over(progress, attempt, attempt.applications, std::move(scope), false);
  return true;
}

struct Row {
  Kind kind;
  std::array<Remedy, 8> remedies;  ///< The first that changes anything is taken.
};

// clang-format off
constexpr std::array table{
    Row{Kind::nowhere,          {change_scope, leave_one_out}},
    Row{Kind::oversized,        {change_scope, leave_one_out}},
    Row{Kind::misfit,           {split_for_the_slowest_core}},
    Row{Kind::no_room,          {stop_striving, change_scope, fill_nodes_further, leave_one_out}},
    Row{Kind::fragmented,       {give_the_site_less, stop_striving, place_singly, split_for_the_slowest_core, change_scope,
                                 move_strangers, fill_nodes_further, leave_one_out}},
    Row{Kind::unplaced,         {place_singly, stop_striving, split_for_the_slowest_core, change_scope, move_strangers,
                                 fill_nodes_further, leave_one_out}},
    Row{Kind::no_memory,        {keep_off_the_site, stop_striving, change_scope, leave_one_out}},
    Row{Kind::constrained,      {stop_adding_channels, place_singly, share_slots, stop_striving, change_scope,
                                 fill_nodes_further, leave_one_out}},
    Row{Kind::miscounted,       {count_copies}},
    Row{Kind::sla,              {place_singly, take_the_fastest_cores, shorten_queues, waive_slas}},
    Row{Kind::crowds_neighbour, {change_scope, crowd_neighbours}},
    Row{Kind::lacks_credits,    {add_channels, shorten_round_trip}},
    Row{Kind::falls_behind,     {place_singly, put_throughput_first}},
    Row{Kind::crosses_sites,    {place_singly, try_smaller_replicas}},
    Row{Kind::packs_loosely,    {price_nodes_as_packed}},
    Row{Kind::above_target,     {ease_strain}},
};
// clang-format on

}  // namespace

bool remedy(const Obstacle& obstacle, const Progress& progress, Attempt& attempt) {
  const auto& remedies = std::ranges::find(table, obstacle.kind, &Row::kind)->remedies;
  return std::ranges::any_of(remedies,
                             [&](Remedy apply) { return apply != nullptr && apply(obstacle, progress, attempt); });
}

}  // namespace mscsim
