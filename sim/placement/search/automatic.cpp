#include "placement/search/bound.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

/// Beyond this, a complete search finishes too rarely to be worth trying.
constexpr int most_blocks_to_prove = 25;

// The default budget is a number of candidates for each pair of blocks, which grows with the blocks up to a limit.
constexpr double candidates_a_pair_a_block = 20;
constexpr double most_candidates_a_pair = 200;
constexpr double smallest_auto_budget = 2e3;
constexpr double largest_auto_budget = 1.3e6;
/// Where most blocks run already, the search starts from a good plan, and a policy may ask for thousands of searches.
constexpr double share_for_running_blocks = 0.05;

/// Grows with the problem up to about a second's work.
double suitable_budget(const Space& space) {
  const double blocks = space.free;
  const double effort = space.effort() * (space.flows_interact ? 2 : 1);
  const double wanted = std::min(candidates_a_pair_a_block * blocks, most_candidates_a_pair) * blocks * blocks;
  const auto runs = [](const Space::Block& block) { return block.current != none; };
  const bool most_run = 2 * std::count_if(space.blocks.begin(), space.blocks.begin() + space.free, runs) > space.free;
  const double share = most_run ? share_for_running_blocks : 1;
  return std::max(smallest_auto_budget, share * std::min(wanted, largest_auto_budget) / effort);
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

  /// False if it ran out of candidates.
  bool run() { return descend(0, -infinity); }

 private:
  /// Tries a block's choices from the lowest bound up. `bound` is that of the plan in hand.
  bool descend(int block, double bound) {
    const int first = count_of(children_);
    const double rest = block == 0 ? bound : bound - bound_.least_part_of(plan_, block);
    for (const int choice : space_.options[block]) {
      if (search_.rules_out(rest + bound_.part_of(plan_, block, choice))) continue;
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
      if (!descend(block + 1, children_[i].first)) return false;
      plan_.unassign(block);
    }
    children_.resize(first);
    return true;
  }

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
    if (DepthFirst(search, half).run()) return true;
  }
  start_near_sources(search);
  Plan plan(space);
  complete_greedily(plan);
  search.offer(plan, plan.score());
  anneal(search);
  return false;
}

}  // namespace mscsim::placing
