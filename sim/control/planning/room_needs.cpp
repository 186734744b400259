#include "control/planning/room_needs.hpp"

#include <numeric>
#include <span>

#include "control/planning/draft.hpp"

namespace mscsim {
namespace {

/// A packing that this many steps neither find nor rule out is taken to exist.
constexpr int most_packing_steps = 2000;
/// So is a packing of more replicas than this, if the sums allow it.
constexpr int most_loads_packed = 32;
/// One that takes this many steps more than first fit is taken to be beyond the planner.
constexpr int most_steps_back = 100;

double limit_of(const NodeLayout& layout, int pool, double fill) {
  return std::max(0.0, node_limit(layout.pools()[pool], fill)) * (1 + load_tolerance);
}

auto all_pools(const NodeLayout& layout) { return std::views::iota(0, count_of(layout.pools())); }

/// The room on those nodes of a pool that can take `load` more. It stops counting at `enough`.
double room_in_gaps(const Occupancy& nodes, int pool, double fill, double load, double enough) {
  const double limit = limit_of(nodes.layout(), pool, fill);
  double room = nodes.free_nodes(pool) * limit;
  nodes.from_emptiest(pool, [&](double used, NodeId /*node*/) {
    if (room >= enough || used + load > limit) return false;
    room += limit - used;
    return true;
  });
  return room;
}

/// The gaps on the nodes of some pools, widest first: only the `count` widest, since as many replicas need no others.
std::vector<double> widest_gaps(const Occupancy& nodes, auto pools, double fill, int count) {
  std::vector<double> gaps;
  for (const int pool : pools) {
    const double limit = limit_of(nodes.layout(), pool, fill);
    gaps.insert(gaps.end(), std::min(count, nodes.free_nodes(pool)), limit);
    nodes.emptiest(pool, count, [&](double used) { gaps.push_back(limit - used); });
  }
  const int kept = std::min(count, count_of(gaps));
  std::ranges::partial_sort(gaps, gaps.begin() + kept, std::greater<>());
  gaps.resize(kept);
  return gaps;
}

/// Depth first, heaviest first. It leaves the gaps as they were only if it returns false.
bool may_pack(std::span<const double> loads, std::vector<double>& gaps, int& steps_left) {
  if (loads.empty() || --steps_left < 0) return true;
  double wanted = 0;
  double room = 0;
  for (const double load : loads) wanted += load;
  for (const double gap : gaps) room += gap >= loads.back() ? gap : 0;
  if (!fits(wanted, room)) return false;
  for (auto gap = gaps.begin(); gap != gaps.end(); ++gap) {
    const double width = *gap;
    if (width < loads[0] || std::find(gaps.begin(), gap, width) != gap) continue;
    *gap -= loads[0];
    if (may_pack(loads.subspan(1), gaps, steps_left)) return true;
    *gap = width;
  }
  return false;
}

/// A replica that is too heavy for the target takes no more than its node.
void add_loads_on(const ControlState& state, NodeId node, double fill, std::vector<double>& loads) {
  const double limit = limit_of(state.layout(), state.layout().pool_of(node), fill);
  for (const OperatorId id : sorted_unique(state.ledger()[node].tenants)) {
    for (int r = 0; r < count_of(state[id].claims); ++r) {
      if (state[id].replicas[r].node != node) continue;
      loads.push_back(std::min(limit, state.layout().kind(node).drawn_by(state[id].claims[r].load)));
    }
  }
}

}  // namespace

RoomNeeds::RoomNeeds(std::vector<Need> needs, double fill, bool divisible)
    : needs_(std::move(needs)), totals_(1), fill_(fill), divisible_(divisible) {
  std::erase_if(needs_, [](const Need& need) { return need.load == 0; });
  std::ranges::stable_sort(needs_, std::greater<>(), &Need::load);
  for (const Need& need : needs_) {
    heaviest_ = std::max(heaviest_, need.load);
    totals_[0].load += need.load;
    if (need.site == none) continue;
    auto total = std::ranges::find(totals_, need.site, &Need::site);
    if (total == totals_.end()) total = totals_.insert(total, {0, need.site});
    total->load += need.load;
  }
}

bool RoomNeeds::fit_in_all(const FreeRoom& room) const {
  return std::ranges::all_of(totals_ | std::views::reverse, [&](const Need& total) {
    return fits(total.load, total.site == none ? room.in_all : room.by_site[total.site]);
  });
}

bool RoomNeeds::may_fit(const FreeRoom& room, const Occupancy& nodes) const {
  return divisible_ || (fits(heaviest_, room.widest_gap) && !cramped_site(nodes));
}

std::optional<int> RoomNeeds::cramped_site(const Occupancy& nodes) const {
  for (const Need& total : totals_ | std::views::reverse) {
    if (!divisible_ && !may_fit_on(nodes, total.site)) return total.site;
  }
  return std::nullopt;
}

bool RoomNeeds::may_fit_on(const Occupancy& nodes, int site) const {
  const auto pools = site == none ? all_pools(nodes.layout()) : nodes.layout().pools_at(site);
  const auto has_a_node_for_each = [&](int pool) {
    return nodes.free_nodes(pool) >= count_of(needs_) && heaviest_ <= limit_of(nodes.layout(), pool, fill_);
  };
  if (std::ranges::any_of(pools, has_a_node_for_each)) return true;
  double wanted = 0;
  double found = 0;
  std::vector<double> loads;
  for (const Need& need : needs_) {
    if (site != none && need.site != site) continue;
    wanted += loads.emplace_back(need.load);
    if (fits(wanted, found)) continue;
    found = 0;
    for (const int pool : pools) {
      if (found < 2 * wanted) found += room_in_gaps(nodes, pool, fill_, need.load, 2 * wanted);
    }
    if (!fits(wanted, found)) return false;
  }
  if (count_of(loads) > most_loads_packed) return true;
  std::vector<double> gaps = widest_gaps(nodes, pools, fill_, count_of(loads));
  int steps_left = most_packing_steps;
  return may_pack(loads, gaps, steps_left);
}

bool RoomNeeds::fit_beside_tenants_of(const std::vector<NodeId>& nodes, const ControlState& state) const {
  if (divisible_) return true;
  const Ledger& ledger = state.ledger();
  std::vector<double> loads;
  for (const Need& need : needs_) loads.push_back(need.load);
  for (const NodeId node : nodes) add_loads_on(state, node, fill_, loads);
  std::vector<double> gaps = widest_gaps(Occupancy(ledger), all_pools(state.layout()), fill_, count_of(loads));
  for (const NodeId node : nodes) {
    const double limit = limit_of(state.layout(), state.layout().pool_of(node), fill_);
    if (const auto gap = std::ranges::find(gaps, limit - ledger[node].load); gap != gaps.end()) gaps.erase(gap);
    gaps.push_back(limit);
  }
  std::erase(loads, 0);
  std::ranges::sort(loads, std::greater<>());
  std::ranges::sort(gaps);
  int steps_left = count_of(loads) + most_steps_back;
  return may_pack(loads, gaps, steps_left) && steps_left >= 0;
}

FreeRoom free_room(const Occupancy& nodes, double fill) {
  FreeRoom room{std::vector<double>(nodes.layout().sites())};
  const auto pools = all_pools(nodes.layout());
  for (const int pool : pools)
    room.by_site[nodes.layout().site_of_pool(pool)] += room_in_gaps(nodes, pool, fill, 0, infinity);
  room.in_all = std::accumulate(room.by_site.begin(), room.by_site.end(), 0.0);
  for (const double gap : widest_gaps(nodes, pools, fill, 1)) room.widest_gap = gap;
  return room;
}

std::optional<RoomNeeds> room_needs(const ControlState& state, const Merged& merged, double fill) {
  const Subgraph graph(state, merged, {}, {});
  const PlanRequest request{.utilization = fill};
  const Attempt attempt(request);
  Draft draft(graph, request, attempt);
  if (split(draft)) return std::nullopt;
  std::vector<RoomNeeds::Need> needs;
  for (const Draft::Piece& piece : draft.pieces) {
    double least = infinity;
    for (int choice = 0; choice < count_of(draft.choices); ++choice) {
      if (may_run(draft, piece, choice)) least = std::min(least, room_taken(draft, piece, choice));
    }
    needs.push_back({least, draft.vertex(piece.op).site});
  }
  // It may be split more finely for other nodes, to make room for the broker's work, or to shorten its queues.
  return RoomNeeds(std::move(needs), fill, !draft.uniform || state.platform().broker_costs_work() || graph.random);
}

}  // namespace mscsim
