#include "model/random.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

/// Simulated annealing that moves connected pieces of the graph, and may pass through plans that break constraints.
class Annealer {
 public:
  Annealer(Search& search, Plan& plan, Random random)
      : search_(search), space_(search.space()), plan_(plan), random_(random) {}

  void run(double hot, double cold) {
    constexpr int stages = 200;
    const std::int64_t steps = search_.left();
    penalty_ = 20 * hot;
    for (int stage = 0; stage < stages; ++stage) {
      const double progress = stage / (stages - 1.0);
      temperature_ = hot * std::pow(cold / hot, progress);
      strain_price_ = space_.prices[Dimension::throughput] * (1 - progress);
      score_ = plan_.score();
      energy_ = energy(score_);
      std::int64_t balance = 0;
      while (search_.left() > steps / stages * (stages - 1 - stage)) {
        step();
        balance += score_.feasible() ? -4 : 1;
      }
      penalty_ *= balance > 0 ? 1.1 : 0.9;
    }
  }

 private:
  [[nodiscard]] double energy(const Score& score) const {
    return score.cost + penalty_ * score.violation + strain_price_ * plan_.strain();
  }

  int target_for(int block) {
    const auto arcs = space_.arcs[block];
    const auto options = space_.options[block];
    if (!arcs.empty() && random_.below(4) > 0) {
      const int choice = plan_[arcs[random_.below(count_of(arcs))].other];
      if (choice != plan_[block] && space_.allows(block, choice)) return choice;
    }
    const int choice = options[random_.below(count_of(options))];
    return choice != plan_[block] ? choice : options[options[0] == choice ? 1 : 0];
  }

  /// Moves a block, and with it neighbours on the same choice: the likelier, the more it would cost to part them.
  void move_piece(int seed, int target) {
    const int origin = plan_[seed];
    const double grip = temperature_ * (1 + 7 * random_.uniform());
    const int first = count_of(moved_);
    const int most = first + 1 + random_.below(1 << random_.below(6));
    moved_.emplace_back(seed, origin);
    plan_.move(seed, target);
    for (int i = first; i < count_of(moved_); ++i) {
      for (const Arc& arc : space_.arcs[moved_[i].first]) {
        if (count_of(moved_) >= most) return;
        if (plan_[arc.other] != origin || !space_.allows(arc.other, target)) continue;
        const double parting = space_.arc_cost(arc, target, origin);
        if (random_.uniform() * (parting + grip) > parting) continue;
        moved_.emplace_back(arc.other, origin);
        plan_.move(arc.other, target);
      }
    }
  }

  void step() {
    moved_.clear();
    const int block = random_.below(space_.free);
    const int origin = plan_[block];
    const int target = target_for(block);
    move_piece(block, target);
    const double allowed = energy_ - temperature_ * std::log(1 - random_.uniform());
    if (accept(allowed)) return;
    // The piece may only lack room: send another back in exchange.
    for (int tries = 0; tries < 2 * space_.choices && !search_.spent(); ++tries) {
      const int other = random_.below(space_.free);
      if (plan_[other] != target || other == block || !space_.allows(other, origin)) continue;
      move_piece(other, origin);
      if (accept(allowed)) return;
      break;
    }
    for (auto undo = moved_.rbegin(); undo != moved_.rend(); ++undo) plan_.move(undo->first, undo->second);
  }

  bool accept(double allowed) {
    const Score score = search_.examine(plan_);
    const double now = energy(score);
    if (now > allowed) return false;
    score_ = score;
    energy_ = now;
    return true;
  }

  Search& search_;
  const Space& space_;
  Plan& plan_;
  Random random_;
  double temperature_ = 0;
  double penalty_ = 0;
  double strain_price_ = 0;
  Score score_;
  double energy_ = 0;
  std::vector<std::pair<int, int>> moved_;  ///< Blocks, with the choices that they left.
};

}  // namespace

void anneal(Search& search) {
  const Space& space = search.space();
  const Choices start = search.best();
  const double typical = std::max(search.score().cost / space.free, space.resolution);
  search.in_parallel({static_cast<double>(search.left())}, [&](int run, Search& part, Plan& plan) {
    plan.become(start);
    Annealer(part, plan, Random(search.seed(), "anneal", run)).run(2 * typical, typical / 20);
  });
}

}  // namespace mscsim::placing
