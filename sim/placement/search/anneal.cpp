#include "model/random.hpp"
#include "placement/search/strategies.hpp"

namespace mscsim::placing {
namespace {

// A walk cools in stages. Temperatures, and the first price of a violation, are in units of a typical move's cost.
constexpr double hot = 0.5;
constexpr double cold = 0.04;
constexpr double first_penalty = 3;
constexpr int steps_a_stage = 50;
constexpr int most_stages = 400;
/// The price of a violation doubles or halves after each stage, but by smaller steps where there are more than this.
constexpr int most_doublings = 80;
/// It doubles if there were more than this many infeasible steps for each feasible one.
constexpr int infeasible_steps_allowed = 4;
/// Early on, a small violation on a few sites is no reason to stiffen the walk.
constexpr double tolerated_violation_a_choice = 0.015;
constexpr double strict_from_progress = 0.85;

/// A piece's limit on blocks is drawn from 1 to 2ⁿ, for a random n below this.
constexpr int piece_size_octaves = 6;
/// Neighbours are as likely as not to move together if parting them costs a random number of temperatures up to this.
constexpr double loosest_grip = 3;
/// One move in this many ignores where the block's neighbours are.
constexpr int moves_a_free_target = 10;
constexpr int partners_tried = 3;

/// Simulated annealing that moves connected pieces of the graph, and may pass through plans that break constraints.
/// Their price rises while the walk stays infeasible and falls while it does not.
class Annealer {
 public:
  Annealer(Search& search, Plan& plan, Random random)
      : search_(search), space_(search.space()), plan_(plan), random_(random), marked_(space_.free) {}

  /// Returns the best score of this walk.
  Score run() {
    const std::int64_t steps = search_.left();
    const auto stages = static_cast<int>(std::clamp<std::int64_t>(steps / steps_a_stage, 2, most_stages));
    const double doublings = std::min(1.0, static_cast<double>(most_doublings) / stages);
    const double typical = typical_rise();
    penalty_ = first_penalty * typical;
    for (int stage = 0; stage < stages; ++stage) {
      const double progress = stage / (stages - 1.0);
      temperature_ = typical * hot * std::pow(cold / hot, progress);
      strain_price_ = space_.prices[Dimension::throughput] * (1 - progress);
      settle(plan_.score());
      const double tolerated =
          tolerated_violation_a_choice * space_.choices * std::max(0.0, 1 - progress / strict_from_progress);
      std::int64_t balance = 0;
      while (search_.left() > steps / stages * (stages - 1 - stage)) {
        step();
        balance += violation_ > tolerated ? 1 : -infeasible_steps_allowed;
      }
      penalty_ *= std::pow(2.0, balance > 0 ? doublings : -doublings);
    }
    return best_;
  }

 private:
  /// The median rise in cost over some single moves, which sets the scale of the temperature.
  double typical_rise() {
    const int samples = std::min(200, 8 * space_.free);
    const double tie_breaks = 1e5 * space_.resolution;
    const auto cost_if_all_served = [this] {
      return plan_.score().cost - space_.prices[Dimension::throughput] * plan_.unserved();
    };
    std::vector<double> rises;
    const double before = cost_if_all_served();
    for (int i = 0; i < samples; ++i) {
      const int block = random_.below(space_.free);
      const int origin = plan_[block];
      plan_.move(block, target_for(block));
      const double rise = std::abs(cost_if_all_served() - before);
      if (rise > tie_breaks) rises.push_back(rise);
      plan_.move(block, origin);
    }
    // If only throughput counts: a twentieth of one block's share of it.
    if (rises.empty()) return std::max(space_.resolution, space_.prices[Dimension::throughput] / (20 * space_.free));
    std::ranges::sort(rises);
    return rises[rises.size() / 2];
  }

  [[nodiscard]] double energy(const Score& score) const {
    return score.cost + penalty_ * score.violation + strain_price_ * plan_.strain();
  }

  void settle(const Score& score) {
    violation_ = score.violation;
    energy_ = energy(score);
  }

  /// Mostly where a neighbour is; otherwise the block's first option, or any.
  int target_for(int block) {
    const auto arcs = space_.arcs[block];
    const auto options = space_.options[block];
    if (!arcs.empty() && random_.below(moves_a_free_target) > 0) {
      const int choice = plan_[arcs[random_.below(count_of(arcs))].other];
      if (choice != plan_[block] && space_.allows(block, choice)) return choice;
    }
    if (const int home = options[0]; home != plan_[block] && random_.below(2) == 0) return home;
    const int choice = options[random_.below(count_of(options))];
    return choice != plan_[block] ? choice : options[options[0] == choice ? 1 : 0];
  }

  /// Adds a block to `piece_`, and with it neighbours on the same choice: the likelier, the more it would cost to
  /// part them. Returns the change in linear cost if they all went to `target`.
  double gather(int seed, int target) {
    const int origin = plan_[seed];
    const double grip = temperature_ * loosest_grip * random_.uniform();
    const int first = count_of(piece_);
    const int most = first + 1 + random_.below(1 << random_.below(piece_size_octaves));
    ++mark_;
    const auto take = [&](int block) {
      marked_[block] = mark_;
      piece_.emplace_back(block, origin);
    };
    take(seed);
    for (int i = first; i < count_of(piece_) && count_of(piece_) < most; ++i) {
      for (const Arc& arc : space_.arcs[piece_[i].first]) {
        if (plan_[arc.other] != origin || marked_[arc.other] == mark_ || !space_.allows(arc.other, target)) continue;
        const double parting = space_.arc_cost(arc, target, origin);
        if (random_.uniform() * (parting + grip) < parting) take(arc.other);
      }
    }
    return linear_change(first, origin, target);
  }

  /// Of moving the blocks of `piece_` from `first` on, which are those marked.
  [[nodiscard]] double linear_change(int first, int origin, int target) const {
    double change = 0;
    for (int i = first; i < count_of(piece_); ++i) {
      const int block = piece_[i].first;
      change += space_.own_cost(block, target) - space_.own_cost(block, origin);
      for (const Arc& arc : space_.arcs[block]) {
        const bool inside = marked_[arc.other] == mark_;
        if (inside && !arc.outgoing) continue;
        change += space_.arc_cost(arc, target, inside ? target : plan_[arc.other]) -
                  space_.arc_cost(arc, origin, plan_[arc.other]);
      }
    }
    return change;
  }

  /// Whether taking load off a site could pay for a rise in linear cost. If not, the move need not be tried.
  [[nodiscard]] bool could_pay(int site, double rise) const {
    const Score burden = plan_.burden(site);
    return rise <= burden.cost + penalty_ * burden.violation + strain_price_ * plan_.strain();
  }

  void step() {
    piece_.clear();
    search_.count();
    const int block = random_.below(space_.free);
    const int origin = plan_[block];
    const int target = target_for(block);
    const double leeway = -temperature_ * std::log(1 - random_.uniform());
    const double rise = gather(block, target);
    // One more temperature of slack, since an exchange may win some back.
    if (!could_pay(space_.site_of(origin), rise - leeway - temperature_)) return;
    for (const auto& moved : piece_) plan_.move(moved.first, target);
    if (accept(leeway) || (!search_.spent() && exchange(block, origin, leeway))) return;
    for (auto undo = piece_.rbegin(); undo != piece_.rend(); ++undo) plan_.move(undo->first, undo->second);
  }

  /// The piece may only lack room where it went: sends another from there to where it came from, or to a neighbour.
  bool exchange(int block, int origin, double leeway) {
    const int crowded = plan_[block];
    const int first = count_of(piece_);
    const double excess = energy(plan_.score()) - energy_ - leeway;
    const auto begin = plan_.choices().begin();
    const auto end = begin + space_.free;
    auto next = begin + random_.below(space_.free);
    for (int tried = 0; tried < partners_tried && !search_.spent(); ++tried, ++next) {
      next = std::find(next, end, crowded);
      if (next == end) next = std::find(begin, end, crowded);
      const auto other = static_cast<int>(next - begin);
      if (other == block) continue;
      const int target = random_.below(2) == 0 && space_.allows(other, origin) ? origin : target_for(other);
      search_.count();
      if (could_pay(space_.site_of(crowded), gather(other, target) + excess)) {
        for (int p = first; p < count_of(piece_); ++p) plan_.move(piece_[p].first, target);
        if (accept(leeway)) return true;
        for (int p = first; p < count_of(piece_); ++p) plan_.move(piece_[p].first, crowded);
      }
      piece_.resize(first);
    }
    return false;
  }

  bool accept(double leeway) {
    const Score score = plan_.score();
    search_.offer(plan_, score);
    best_ = std::min(best_, score);
    if (energy(score) > energy_ + leeway) return false;
    settle(score);
    return true;
  }

  Search& search_;
  const Space& space_;
  Plan& plan_;
  Random random_;
  double temperature_ = 0;
  double penalty_ = 0;
  double strain_price_ = 0;
  double violation_ = 0;
  double energy_ = 0;
  Score best_;
  std::vector<std::pair<int, int>> piece_;  ///< Blocks on the move, with the choices that they leave.
  std::vector<std::int64_t> marked_;
  std::int64_t mark_ = 0;
};

}  // namespace

void anneal(Search& search) {
  const Space& space = search.space();
  const Choices start = search.best();
  const auto steps = static_cast<double>(search.left());
  // Past some length, several short walks do better than one long one.
  const double useful_length = 1000.0 * space.free;
  constexpr double most_walks = 256;
  const int runs = static_cast<int>(std::clamp(steps / useful_length, 1.0, most_walks));
  std::vector<Score> outcomes(runs);
  const auto reached_best = [&](const Score& outcome) {
    return outcome.feasible() && outcome.cost <= search.score().cost * (1 + 1e-8);
  };
  constexpr int walks_at_once = 4;
  constexpr int agreeing_walks = 3;
  for (int first = 0; first < runs && std::ranges::count_if(outcomes, reached_best) < agreeing_walks;
       first += walks_at_once) {
    const std::vector sizes(std::min(walks_at_once, runs - first), std::floor(steps / runs));
    search.in_parallel(sizes, [&](int walk, Search& part, Plan& plan) {
      plan.become(start);
      outcomes[first + walk] = Annealer(part, plan, Random(search.seed(), "anneal", first + walk)).run();
    });
  }
}

}  // namespace mscsim::placing
