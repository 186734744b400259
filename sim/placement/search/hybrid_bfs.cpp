#include "placement/search/counter.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

// Level d holds the plans that differ from the start in d blocks. As in Beamer's direction-optimizing search, a thin
// level is reached top-down, from the one before, and a thick one bottom-up, by asking every plan whether it has a
// neighbour there. The graph of plans is so regular that neither direction needs to store a frontier.

namespace mscsim::placing {
namespace {

/// Migrates `more` further blocks, from `first` on. Going in block order reaches each plan from one parent only.
void top_down(Search& search, Plan& plan, int first, int more) {
  if (more == 0) {
    search.examine(plan);
    return;
  }
  for (int b = first; b + more <= plan.space().free && !search.spent(); ++b) {
    const int start = plan[b];
    for (const int choice : plan.space().options[b]) {
      if (choice == start || search.spent()) continue;
      plan.move(b, choice);
      top_down(search, plan, b + 1, more - 1);
    }
    plan.move(b, start);
  }
}

/// Counts through all the plans of the blocks from `first` on, and examines those with `more` of them migrated.
void bottom_up(Search& search, Plan& plan, int first, int more) {
  const int end = plan.space().free;
  const Choices start = plan.choices();
  PlanCounter counter(plan.space(), first, end);
  std::vector<int> migrated_before(end + 1);
  for (int changed = first; changed != none && !search.spent(); changed = counter.advance()) {
    for (int b = changed; b < end; ++b) {
      migrated_before[b + 1] = migrated_before[b] + (counter.choice(b) != start[b] ? 1 : 0);
    }
    if (migrated_before[end] != more) continue;
    counter.apply(plan);
    search.examine(plan);
  }
}

}  // namespace

bool hybrid_bfs(Search& search) {
  constexpr double thick_share = 0.2;
  search.default_budget(3e7);
  const Space& space = search.space();
  start_near_sources(search);
  const Choices start = search.best();

  // ways[b]: in how many ways the blocks from b on can make the migrations that follow a level's first.
  std::vector<double> ways(space.free + 1, 1);
  for (int level = 1; level <= space.free; ++level) {
    std::vector<std::pair<int, int>> first_migrations;
    std::vector<double> sizes;
    std::vector<double> next_ways(space.free + 1);
    for (int b = space.free - level; b >= 0; --b) {
      next_ways[b] = next_ways[b + 1] + (count_of(space.options[b]) - 1) * ways[b + 1];
      for (const int choice : space.options[b]) {
        if (choice == start[b]) continue;
        first_migrations.emplace_back(b, choice);
        sizes.push_back(ways[b + 1]);
      }
    }
    const bool affordable = next_ways[0] <= static_cast<double>(search.left());
    const auto explore = next_ways[0] > thick_share * space.plans() ? bottom_up : top_down;
    search.in_parallel(sizes, [&](int task, Search& part, Plan& plan) {
      const auto [block, choice] = first_migrations[task];
      plan.become(start);
      plan.move(block, choice);
      explore(part, plan, block + 1, level - 1);
    });
    if (!affordable || search.cut_off()) return false;
    ways = std::move(next_ways);
  }
  return true;
}

}  // namespace mscsim::placing
