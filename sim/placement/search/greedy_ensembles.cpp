#include <memory>

#include "placement/search/counter.hpp"
#include "placement/search/start.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

/// The digits through which one operator's share of a round counts: its own, and as many of the next as keep the
/// count short. All other digits stay as they are, which prunes the rest of the plan space.
struct Window {
  int first = 0;
  int end = 0;
  double plans = 1;
};

std::vector<Window> windows_of(const Space& space) {
  constexpr double longest_count = 32;
  std::vector<Window> windows;
  for (int b = 0; b < space.free; ++b) {
    Window window{b, b + 1, static_cast<double>(space.options[b].size())};
    while (window.end < space.free && window.plans * count_of(space.options[window.end]) <= longest_count) {
      window.plans *= count_of(space.options[window.end++]);
    }
    windows.push_back(window);
  }
  return windows;
}

/// A plan, as another with one window's digits replaced by a number.
struct Variant {
  Score score;
  std::shared_ptr<const Choices> base;
  std::uint64_t number = 0;
  bool fresh = false;  ///< No round has started from it yet.
};

/// Counts through a window, and leaves `plan` as it was. Replaces `best` by any better plan.
void count_through(const Window& window, const std::shared_ptr<const Choices>& base, Search& search, Plan& plan,
                   Variant& best) {
  PlanCounter counter(plan.space(), window.first, window.end);
  for (std::uint64_t number = 0; !search.spent(); ++number) {
    counter.apply(plan);
    if (const Score score = search.examine(plan); score.beats(best.score, plan.space().resolution)) {
      best = {score, base, number, true};
    }
    if (counter.advance() == none) break;
  }
  for (int b = window.first; b < window.end; ++b) plan.move(b, (*base)[b]);
}

/// Counts through every operator's window on one plan, updating what is kept for each operator.
void expand(Search& search, const std::vector<Window>& windows, Choices from, std::vector<Variant>& kept) {
  constexpr int windows_a_task = 32;
  const auto base = std::make_shared<const Choices>(std::move(from));
  std::vector<double> sizes((windows.size() + windows_a_task - 1) / windows_a_task);
  for (int w = 0; w < count_of(windows); ++w) sizes[w / windows_a_task] += windows[w].plans;
  search.in_parallel(sizes, [&](int task, Search& part, Plan& plan) {
    plan.become(*base);
    for (int w = task * windows_a_task; w < std::min((task + 1) * windows_a_task, count_of(windows)); ++w) {
      count_through(windows[w], base, part, plan, kept[w]);
    }
  });
}

}  // namespace

bool greedy_lo(Search& search) {
  search.default_budget(1e7);
  start_near_sources(search);
  const auto windows = windows_of(search.space());
  std::vector<Variant> kept(windows.size(), {search.score()});
  expand(search, windows, search.best(), kept);
  while (!search.spent()) {
    std::vector<std::pair<Variant, int>> round;
    for (int w = 0; w < count_of(kept); ++w) {
      if (kept[w].fresh) round.emplace_back(kept[w], w);
      kept[w].fresh = false;
    }
    if (round.empty()) break;
    std::ranges::stable_sort(round, {}, [](const auto& entry) { return entry.first.score; });
    for (int i = 0; i < count_of(round) && !search.spent(); ++i) {
      const auto& [variant, w] = round[i];
      // A window that changes nothing hands on its base, so the best plan is soon kept for every operator.
      if (i > 0 && variant.score == round[i - 1].first.score) continue;
      PlanCounter counter(search.space(), windows[w].first, windows[w].end);
      counter.set(variant.number);
      Choices choices = *variant.base;
      for (int b = windows[w].first; b < windows[w].end; ++b) choices[b] = counter.choice(b);
      expand(search, windows, std::move(choices), kept);
    }
  }
  return false;
}

bool greedy_ps(Search& search) {
  search.default_budget(1e7);
  start_near_sources(search);
  const auto windows = windows_of(search.space());
  std::vector<Variant> kept(windows.size());
  for (Score before; !search.spent() && search.score() != before;) {
    before = search.score();
    expand(search, windows, search.best(), kept);
  }
  return false;
}

}  // namespace mscsim::placing
