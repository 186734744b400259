#include "control/planning/draft.hpp"

#include "control/planning/node_costs.hpp"

namespace mscsim {
namespace {

/// Of the pools with a node that is up, the one that operators are split for.
int main_pool(const Draft& draft, int site, double load) {
  const auto& pools = draft.state.layout().pools();
  const double fill = draft.attempt.fill(site);
  boost::container::small_vector<int, 4> working;
  for (const int pool : draft.state.layout().pools_at(site)) {
    if (draft.state.ledger().nodes_up_in(pool) > 0 && pools[pool].usable() > 0) working.push_back(pool);
  }
  if (working.size() < 2) return working.empty() ? none : working[0];
  const auto core = [&](int pool) { return pools[pool].core(); };
  if (draft.attempt.core == Attempt::Core::slowest) return *std::ranges::min_element(working, {}, core);
  if (draft.attempt.core == Attempt::Core::fastest) return *std::ranges::max_element(working, {}, core);
  std::vector<PoolOffer> offers;
  for (const int pool : working) offers.push_back(offer_of(draft.graph, pool, draft.occupancy.free_nodes(pool), fill));
  const int cheapest = main_pool_of_cheapest_mix(std::move(offers), load);
  return cheapest != none ? cheapest : *std::ranges::min_element(working, {}, core);
}

}  // namespace

bool have_the_same_choices(const Draft::Op& a, const Draft::Op& b) {
  return std::ranges::equal(a.load, b.load, [](double x, double y) { return (x == infinity) == (y == infinity); });
}

SiteShape shape_of(const Draft& draft, int site, double load) {
  const auto& pools = draft.state.layout().pools();
  SiteShape shape{main_pool(draft, site, load), draft.attempt.fill(site)};
  if (shape.pool == none) return shape;
  const Pool& main = pools[shape.pool];
  // A node whose own load takes all of the target has no room, but a replica must be split for something.
  shape.node_limit = std::max(0.0, node_limit(main, shape.fill));
  shape.core_limit =
      shape.node_limit > 0 ? std::min(main.capacity / main.cores * shape.fill, shape.node_limit) : main.core();
  for (const int pool : draft.state.layout().pools_at(site)) {
    if (draft.state.ledger().nodes_up_in(pool) == 0) continue;
    shape.fastest_core = std::max(shape.fastest_core, pools[pool].core());
    shape.memory = std::max(shape.memory, pools[pool].memory);
    shape.disk = std::max(shape.disk, pools[pool].disk);
  }
  return shape;
}

Draft::Draft(const Subgraph& graph, const PlanRequest& request, const Attempt& attempt)
    : state(graph.state),
      graph(graph),
      request(request),
      attempt(attempt),
      occupancy(graph),
      choices(occupancy.choices(graph)) {
  double load = 0;
  for (const int vertex : graph.scope) load += graph.vertices[vertex].spec().load_at(graph.vertices[vertex].rate);
  shapes.reserve(state.platform().sites.size());
  for (int site = 0; site < count_of(state.platform().sites); ++site) shapes.push_back(shape_of(*this, site, load));
}

std::vector<Replicas> Draft::replicas() const {
  std::vector<Replicas> all(ops.size());
  for (const Piece& piece : pieces) {
    const Choice& choice = choices[piece.choice];
    const NodeId node = piece.node.value_or(state.layout().node(choice.site, 0));
    const auto& anchor = anchors[piece.cluster];
    const int number = anchor && anchor->node == node ? anchor->cluster : state.unused_cluster() + piece.cluster;
    all[piece.op].push_back(
        {piece.share, node, choice.site, choice.engine, number, piece.thread, piece.slot, piece.joins == none});
  }
  return all;
}

}  // namespace mscsim
