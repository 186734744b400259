#include <queue>

#include "placement/search/bound.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

/// A partial plan: its parent's, and a choice for one more block.
struct Prefix {
  int parent = none;
  int depth = 0;
  int choice = none;
};

class BestFirst {
 public:
  explicit BestFirst(Search& search)
      : search_(search), space_(search.space()), plan_(space_), bound_(space_), held_(space_.free, none) {}

  bool run() {
    const int expansions_a_dive = 16 * space_.free;
    open_.push({-infinity, 0});
    for (std::int64_t expanded = 0; !open_.empty() && !search_.rules_out(open_.top().bound); ++expanded) {
      const int prefix = open_.top().prefix;
      open_.pop();
      restore(prefix);
      if (!expand(prefix)) return false;
      if (expanded % expansions_a_dive == 0) dive();
    }
    return true;
  }

 private:
  struct Open {
    double bound;
    int prefix;
    /// Of equal bounds the newest comes first, which is usually the deepest.
    bool operator<(const Open& other) const { return std::pair(other.bound, prefix) < std::pair(bound, other.prefix); }
  };

  /// Changes only the blocks below the last prefix that the plan shares with this one.
  void restore(int prefix) {
    for (int b = prefixes_[prefix].depth; b < space_.free && held_[b] != none; ++b) {
      plan_.unassign(b);
      held_[b] = none;
    }
    for (int p = prefix; p != 0 && held_[prefixes_[p].depth - 1] != p; p = prefixes_[p].parent) {
      held_[prefixes_[p].depth - 1] = p;
      plan_.move(prefixes_[p].depth - 1, prefixes_[p].choice);
    }
  }

  bool expand(int prefix) {
    constexpr int most_prefixes = 50'000'000;
    const int block = prefixes_[prefix].depth;
    for (const int choice : space_.options[block]) {
      if (search_.spent() || count_of(prefixes_) >= most_prefixes) return false;
      search_.count();
      plan_.assign(block, choice);
      consider({prefix, block + 1, choice});
      plan_.unassign(block);
    }
    return true;
  }

  /// Offers the plan in hand if it is whole, and otherwise queues it unless it is hopeless.
  void consider(const Prefix& prefix) {
    const Score score = plan_.score();
    if (!score.feasible()) return;
    if (prefix.depth == space_.free) {
      search_.offer(plan_, score);
    } else if (const double bound = bound_(plan_, prefix.depth); !search_.rules_out(bound)) {
      open_.push({bound, count_of(prefixes_)});
      prefixes_.push_back(prefix);
    }
  }

  /// Finishes the plan in hand greedily. That prunes the queue, and leaves an answer if the budget runs out.
  void dive() {
    Plan whole = plan_;
    complete_greedily(whole);
    if (search_.best().empty()) {
      offer_repaired(search_, whole);
    } else if (!search_.spent()) {
      search_.examine(whole);
    }
  }

  Search& search_;
  const Space& space_;
  Plan plan_;
  LowerBound bound_;
  std::vector<Prefix> prefixes_{Prefix{}};
  std::priority_queue<Open> open_;
  std::vector<int> held_;  ///< By block: the prefix that the plan has its choice from.
};

}  // namespace

bool exhaustive(Search& search) {
  search.default_budget(3e7);
  const Space& space = search.space();
  start_near_sources(search);
  Plan plan(space);
  std::vector<int> next(space.free);
  for (int block = 0; block >= 0;) {
    const auto options = space.options[block];
    if (next[block] == count_of(options)) {
      next[block] = 0;
      plan.unassign(block--);
      continue;
    }
    if (search.spent()) return false;
    plan.move(block, options[next[block]++]);
    if (block + 1 == space.free) {
      search.examine(plan);
    } else if (plan.score().feasible()) {
      ++block;
    } else {
      search.count();
    }
  }
  return true;
}

bool astar(Search& search) {
  // A bound takes time in proportion to the blocks and the choices, so large problems get fewer.
  search.default_budget(std::min(1e7, 1e9 / search.space().free / search.space().choices));
  return BestFirst(search).run();
}

bool greedy(Search& search) {
  const Space& space = search.space();
  Plan plan(space);
  for (int b = 0; b < space.free; ++b) {
    if (search.left() <= count_of(space.options[b])) {
      assign_first_fit(plan, b, space.options[b]);
      continue;
    }
    assign_best(plan, b);
    for (int i = 0; i < count_of(space.options[b]); ++i) search.count();
  }
  offer_repaired(search, plan);
  return false;
}

}  // namespace mscsim::placing
