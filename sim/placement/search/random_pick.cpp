#include "model/random.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

/// Applies a few random migrations, and takes them back unless they lead to a better plan than any seen.
void pick(Search& search, Plan& plan, Random& random, std::vector<std::pair<int, int>>& undo) {
  const Space& space = plan.space();
  undo.clear();
  for (int length = random.between(1, 4); length > 0 && !search.spent(); --length) {
    const int block = random.below(space.free);
    const auto options = space.options[block];
    const int choice = options[random.below(count_of(options) - 1)];
    undo.emplace_back(block, plan[block]);
    plan.move(block, choice == plan[block] ? options.back() : choice);
    search.count();
    if (search.offer(plan, plan.score())) return;
  }
  for (auto step = undo.rbegin(); step != undo.rend(); ++step) plan.move(step->first, step->second);
}

}  // namespace

bool random_pick(Search& search) {
  constexpr int samplers = 4;
  const Space& space = search.space();
  const double migrations = space.migrations();
  search.default_budget(std::min(400 * migrations, 1e7));
  start_near_sources(search);
  for (int round = 0; !search.spent(); ++round) {
    const Choices from = search.best();
    search.in_parallel(std::vector(samplers, 10 * migrations), [&](int sampler, Search& part, Plan& plan) {
      Random random(search.seed(), "random-pick", static_cast<std::uint64_t>(round) * samplers + sampler);
      std::vector<std::pair<int, int>> undo;
      plan.become(from);
      while (!part.spent()) pick(part, plan, random, undo);
    });
  }
  return false;
}

}  // namespace mscsim::placing
