#include "placement/search/bound.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

/// Beyond this, a complete search finishes too rarely to be worth trying.
constexpr int most_blocks_to_prove = 25;

/// Grows with the problem up to about a second's work. A move costs more where blocks have many flows, as the replicas
/// of split operators do.
double suitable_budget(const Space& space) {
  const double blocks = space.free;
  double arcs = 1;
  double squares = 0;
  for (int b = 0; b < space.free; ++b) {
    const double degree = count_of(space.arcs[b]);
    arcs += degree;
    squares += degree * degree;
  }
  const double neighbour_degree = squares / arcs;
  const double effort = std::max(1.0, neighbour_degree / 5) * (space.flows_interact ? 2 : 1);
  return std::max(2e3, std::min(std::min(20 * blocks, 200.0) * blocks * blocks, 1.3e6) / effort);
}

class DepthFirst {
 public:
  DepthFirst(Search& search, std::int64_t candidates)
      : search_(search),
        space_(search.space()),
        plan_(space_),
        bound_(space_),
        stop_at_(search.examined() + std::min(candidates, search.left())) {
    children_.reserve(space_.free * space_.choices);
  }

  /// Tries a block's choices from the lowest bound up. False if it ran out of candidates.
  bool descend(int block) {
    const int first = count_of(children_);
    for (const int choice : space_.options[block]) {
      if (search_.examined() >= stop_at_ || search_.cut_off()) return false;
      search_.count();
      if (!plan_.has_room(block, choice)) continue;
      plan_.assign(block, choice);
      if (const Score score = plan_.score(); score.feasible() && block + 1 == space_.free) {
        search_.offer(plan_, score);
      } else if (score.feasible()) {
        children_.emplace_back(bound_(plan_, block + 1), choice);
      }
      plan_.unassign(block);
    }
    std::sort(children_.begin() + first, children_.end());
    for (int i = first; i < count_of(children_) && !search_.rules_out(children_[i].first); ++i) {
      plan_.assign(block, children_[i].second);
      if (!descend(block + 1)) return false;
      plan_.unassign(block);
    }
    children_.resize(first);
    return true;
  }

 private:
  Search& search_;
  const Space& space_;
  Plan plan_;
  LowerBound bound_;
  std::int64_t stop_at_;
  std::vector<std::pair<double, int>> children_;  ///< Bounds and choices, level upon level.
};

}  // namespace

bool automatic(Search& search) {
  const Space& space = search.space();
  search.default_budget(suitable_budget(space));
  if (space.free <= most_blocks_to_prove) {
    const std::int64_t half = std::max<std::int64_t>(search.left() / 2, space.choices);
    if (DepthFirst(search, half).descend(0)) return true;
  }
  start_near_sources(search);
  Plan plan(space);
  complete_greedily(plan);
  search.offer(plan, plan.score());
  anneal(search);
  return false;
}

}  // namespace mscsim::placing
