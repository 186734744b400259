// What room the sites have for a draft, counted as the searches count it: in all, not node by node.

#include <fmt/core.h>

#include "control/planning/draft.hpp"
#include "control/planning/node_costs.hpp"
#include "control/planning/room_needs.hpp"

namespace mscsim {
namespace {

/// The nodes of a site that are looked at for gaps that no piece fits, which only later applications could fill.
constexpr int most_slivers_counted = 256;

/// The least room that the pieces need.
struct Demand {
  double total = 0;
  std::vector<double> pinned;    ///< By site: of the operators that can run nowhere else.
  std::vector<double> heaviest;  ///< By site: if all that can run there did, on the engines that need the most.
  std::vector<bool> home;        ///< By site: it has a pinned operator, or a running neighbour.
  double smallest_piece = infinity;
  std::vector<RoomNeeds::Need> needs;  ///< By piece.
};

Demand demand_of(const Draft& draft) {
  const auto sites = draft.shapes.size();
  Demand demand{0, std::vector<double>(sites), std::vector<double>(sites, -1), std::vector<bool>(sites)};
  demand.needs.reserve(draft.pieces.size());
  for (const Draft::Piece& piece : draft.pieces) {
    double least = infinity;
    int first_site = none;
    int last_site = none;
    for (int choice = 0; choice < count_of(draft.choices); ++choice) {
      if (!may_run(draft, piece, choice)) continue;
      const double load = room_taken(draft, piece, choice);
      last_site = draft.choices[choice].site;
      if (first_site == none) first_site = last_site;
      least = std::min(least, load);
      demand.heaviest[last_site] = std::max(0.0, demand.heaviest[last_site]) + load;
    }
    demand.total += least;
    demand.needs.push_back({least, first_site == last_site ? first_site : none});
    if (least > 0) demand.smallest_piece = std::min(demand.smallest_piece, least);
    if (first_site != last_site) continue;
    demand.pinned[first_site] += least;
    demand.home[first_site] = true;
  }
  // Pieces that will be split again may come to fit any gap.
  if (!draft.uniform || draft.state.platform().broker_costs_work() || demand.smallest_piece == infinity) {
    demand.smallest_piece = 0;
  }
  for (const Subgraph::Edge& edge : draft.graph.edges) {
    if (!draft.graph.touches_scope(edge)) continue;
    for (const int end : {edge.from, edge.to}) {
      if (draft.graph.vertices[end].in_scope) continue;
      for (const Replica& replica : draft.graph.vertices[end].running()) demand.home[replica.site] = true;
    }
  }
  return demand;
}

struct Room {
  double free = 0;     ///< On nodes that are not in use.
  double gaps = 0;     ///< On those that are, in gaps that can take the smallest piece,
  double slivers = 0;  ///< and in smaller ones.
  bool in_use = false;
};

/// It stops counting gaps once it has `enough`, and looks at no more than `slivers` nodes with too small a gap.
Room room_at(const Draft& draft, int site, double smallest_piece, double enough, int slivers) {
  Room room;
  for (const int pool : draft.state.layout().pools_at(site)) {
    const double limit = std::max(0.0, node_limit(draft.state.layout().pools()[pool], draft.shapes[site].fill));
    room.free += draft.occupancy.free_nodes(pool) * limit;
    draft.occupancy.from_emptiest(pool, [&](double load, NodeId /*node*/) {
      room.in_use = true;
      const bool usable = fits(load + smallest_piece, limit);
      (usable ? room.gaps : room.slivers) += std::max(0.0, limit - load);
      return load < limit && (usable ? room.gaps < enough : --slivers > 0 && room.gaps + room.slivers < enough);
    });
  }
  return room;
}

/// The least share of their capacity at which the nodes of some sites have `needed` room, by Newton's method.
double least_fill(const Draft& draft, const std::vector<int>& sites, double needed) {
  struct Nodes {
    double capacity;
    double load;
  };
  std::vector<Nodes> all;
  for (const int site : sites) {
    for (const int number : draft.state.layout().pools_at(site)) {
      const Pool& pool = draft.state.layout().pools()[number];
      const int free = draft.occupancy.free_nodes(number);
      if (free > 0) all.push_back({free * pool.capacity, free * pool.fixed_load});
      draft.occupancy.from_emptiest(number, [&](double load, NodeId /*node*/) {
        all.push_back({pool.capacity, load + pool.fixed_load});
        return true;
      });
    }
  }
  while (true) {
    Nodes sum{0, needed};
    for (const Nodes& nodes : all) sum = {sum.capacity + nodes.capacity, sum.load + nodes.load};
    const double fill = sum.load / sum.capacity;
    if (std::erase_if(all, [&](const Nodes& nodes) { return !fits(nodes.load, nodes.capacity * fill); }) == 0)
      return fill;
  }
}

/// Why some sites cannot take `needed`: they lack the room, or have it only in fragments.
Obstacle shortage_at(const Draft& draft, const std::vector<int>& sites, double needed, bool pinned) {
  double room = 0;
  for (const int site : sites) {
    const Room all = room_at(draft, site, 0, infinity, 0);
    room += all.free + all.gaps;
  }
  const std::string who =
      pinned ? fmt::format("what is pinned to site '{}'", draft.state.platform().sites[sites[0]].name) : "it";
  const std::string start = fmt::format("capacity: {} needs {:.6g} work units a second, and ", who, needed);
  if (fits(needed, room)) {
    return {Obstacle::Kind::fragmented,
            start + "the room that is left on the nodes is in gaps too small for its replicas"};
  }
  Obstacle obstacle{Obstacle::Kind::no_room,
                    start + fmt::format("{} has room for {:.6g}", pinned ? "it" : "the platform", room)};
  obstacle.least_fill = least_fill(draft, sites, needed);
  const auto is_linear = [&](int vertex) { return draft.graph.vertices[vertex].spec().cost_exponent == 1; };
  // Under overload the loads that are not linear shrink, so the present ones prove nothing beyond full nodes.
  if (!std::ranges::all_of(draft.graph.scope, is_linear)) obstacle.least_fill = std::min(obstacle.least_fill, 1.0);
  return obstacle;
}

/// Where the room suffices in all, it may still be in gaps that the pieces cannot be packed into.
std::optional<Obstacle> lack_of_gaps(const Draft& draft, const Demand& demand, const std::vector<int>& open_sites) {
  if (!draft.stays_as_split()) return std::nullopt;
  double fill = 0;
  for (const int site : open_sites) fill = std::max(fill, draft.shapes[site].fill);
  const std::optional<int> site = RoomNeeds(demand.needs, fill).cramped_site(draft.occupancy);
  if (!site) return std::nullopt;
  if (*site == none) return shortage_at(draft, open_sites, demand.total, false);
  Obstacle obstacle = shortage_at(draft, {*site}, demand.pinned[*site], true);
  obstacle.sites.push_back({*site});
  return obstacle;
}

}  // namespace

std::optional<Obstacle> survey_room(Draft& draft) {
  const Demand demand = demand_of(draft);
  std::optional<Obstacle> obstacle;
  std::vector<int> open_sites;
  double all_room = 0;
  draft.rooms.assign(draft.shapes.size(), {});
  for (int site = 0; site < count_of(draft.shapes); ++site) {
    const SiteShape& shape = draft.shapes[site];
    SiteRoom& seen = draft.rooms[site];
    seen.node = SiteNode{.capacity = std::max(shape.node_limit, shape.core_limit)};
    if (shape.pool == none) seen.node->capacity = infinity;
    if (shape.pool == none || (demand.heaviest[site] < 0 && !demand.home[site])) continue;
    seen.node = node_terms(draft.graph, draft.state.layout().pools()[shape.pool], shape.fill);
    if (shape.node_limit == 0) seen.node->capacity = shape.core_limit;
    const double enough = draft.state.platform().broker_costs_work() ? infinity : std::max(demand.heaviest[site], 0.0);
    const Room room = room_at(draft, site, demand.smallest_piece, enough, demand.home[site] ? most_slivers_counted : 0);
    seen.room = room.free + (draft.shares_nodes(site) ? room.gaps : 0);
    // At home slivers count as paid for too. Later applications will fill a node that is opened there, so leaving for
    // a gap elsewhere would cost traffic and save almost nothing.
    if (draft.shares_nodes(site)) seen.paid_room = room.gaps + (demand.home[site] ? room.slivers : 0);
    if (!draft.shares_nodes(site) && draft.state.platform().broker_costs_work()) {
      // Units count as whole nodes here, so their work on the broker is done within those, and must not ask for more.
      seen.paid_room = seen.node->capacity / 2;
      seen.room += seen.room > 0 ? seen.paid_room : 0;
    }
    seen.other_load = room.in_use ? seen.node->capacity : 0;
    if (demand.heaviest[site] < 0) continue;
    open_sites.push_back(site);
    all_room += room.free + room.gaps;
    if (fits(demand.pinned[site], room.free + room.gaps)) continue;
    Obstacle here = shortage_at(draft, {site}, demand.pinned[site], true);
    if (!obstacle) obstacle = here;
    obstacle->sites.push_back({site});
    obstacle->least_fill = std::max(obstacle->least_fill, here.least_fill);
  }
  if (!obstacle && !fits(demand.total, all_room)) obstacle = shortage_at(draft, open_sites, demand.total, false);
  return obstacle ? obstacle : lack_of_gaps(draft, demand, open_sites);
}

std::vector<Obstacle::Place> loosely_packed_sites(const Draft& draft) {
  struct Filling {
    std::vector<NodeId> opened;
    double on_opened = 0;
    double on_others = 0;
  };
  std::map<int, Filling> sites;
  for (const Draft::Piece& piece : draft.pieces) {
    Filling& site = sites[draft.choices[piece.choice].site];
    const bool opens = draft.occupancy[piece.node.value()].tenants == 0;
    if (opens) site.opened.push_back(piece.node.value());
    (opens ? site.on_opened : site.on_others) += piece.claim.load;
  }
  std::vector<Obstacle::Place> loose;
  for (const auto& [site, filling] : sites) {
    const SiteRoom& room = draft.rooms[site];
    const int opened = count_of(sorted_unique(filling.opened));
    const double reckoned =
        nodes_for(std::max(0.0, filling.on_opened + filling.on_others - room.paid_room), room.node->capacity);
    if (draft.shares_nodes(site) && filling.on_opened > 0 && opened > reckoned) {
      loose.push_back({site, std::nullopt, filling.on_others, filling.on_opened / opened});
    }
  }
  return loose;
}

}  // namespace mscsim
