#pragma once

#include <cstdint>
#include <vector>

#include "placement/search/space.hpp"

namespace mscsim::placing {

/// How good a plan is: first by how far it breaks the constraints, then by cost.
struct Score {
  double violation = infinity;
  double cost = infinity;

  [[nodiscard]] bool feasible() const { return violation == 0; }
  [[nodiscard]] bool beats(const Score& other, double resolution) const {
    return violation != other.violation ? violation < other.violation : cost < other.cost - resolution;
  }
  auto operator<=>(const Score&) const = default;
};

/// The choice of each block.
using Choices = std::vector<int>;

/// A plan, whole or partial, priced incrementally: a change costs time in proportion to the block's flows.
/// Assigning a block never lowers the violation, nor the cost unless a move price is negative.
class Plan {
 public:
  /// Holds the fixed blocks only.
  explicit Plan(const Space& space);

  void assign(int block, int choice) {
    choices_[block] = choice;
    account(block, 1);
  }
  void unassign(int block) {
    account(block, -1);
    choices_[block] = none;
  }
  void move(int block, int choice) {
    if (choices_[block] == choice) return;
    if (choices_[block] != none) unassign(block);
    if (choice != none) assign(block, choice);
  }
  void become(const Choices& choices) {
    for (int b = 0; b < space_->free; ++b) move(b, choices[b]);
  }

  [[nodiscard]] Score score() const {
    return starved_.empty() ? Score{violation_, linear_cost_ + site_cost_} : starved_score();
  }
  /// The block's own cost on `choice`, with its arcs to assigned blocks.
  [[nodiscard]] double linear_cost(int block, int choice) const {
    double cost = space_->own_cost(block, choice);
    for (const Arc& arc : space_->arcs[block]) {
      if (choices_[arc.other] != none) cost += space_->arc_cost(arc, choice, choices_[arc.other]);
    }
    return cost;
  }
  /// False if an unassigned block would certainly break a limit on room or slots there.
  [[nodiscard]] bool has_room(int block, int choice) const {
    const PlacementProblem& problem = space_->problem;
    const int site = space_->site_of(choice);
    const int replicas = space_->blocks[block].replicas;
    if (space_->limited && replicas > 0 && engines_[choice].slots + replicas > problem.choices[choice].free_slots) {
      return false;
    }
    return problem.may_overload || excess_load(problem, site, sites_[site].load + space_->load(block, choice)) == 0;
  }

  [[nodiscard]] const Space& space() const { return *space_; }
  [[nodiscard]] const Choices& choices() const { return choices_; }
  [[nodiscard]] int operator[](int block) const { return choices_[block]; }
  [[nodiscard]] double load(int site) const { return sites_[site].load; }
  [[nodiscard]] bool occupied(int site) const { return sites_[site].replicas > 0; }
  /// At least as much as the score could fall, beside the linear cost, if blocks left a site.
  [[nodiscard]] Score burden(int site) const {
    if (space_->flows_interact || space_->limited || !starved_.empty()) {
      const Score all = score();
      return {all.violation, all.cost - linear_cost_ - site_cost_ + sites_[site].cost};
    }
    return {sites_[site].violation, sites_[site].cost};
  }
  [[nodiscard]] double unserved() const;
  /// The sum of all bottlenecks' squared shortfalls. Unlike `unserved`, it falls when any of them is relieved.
  [[nodiscard]] double strain() const;

 private:
  struct SiteUse {
    double load = 0;
    double cost = 0;
    double violation = 0;
    int replicas = 0;
  };
  struct EngineUse {
    double slots = 0;
    double memory = 0;
    double violation = 0;
  };
  struct LimitUse {
    double seconds = 0;
    double violation = 0;
  };
  /// A site or channel that cannot serve its demand.
  struct Bottleneck {
    int resource;
    double shortfall;
  };

  void account(int block, int sign);
  void account_engine(int block, int sign);
  void account_flow(int flow, int sign);
  void add_load(int site, double load);
  void add_latency(int limit, double seconds);
  void use(int resource, int unit, int sign);
  void set_shortfall(int resource, double shortfall);
  void set_violation(double& term, double share);
  [[nodiscard]] Score starved_score() const;

  const Space* space_;
  Choices choices_;
  double linear_cost_ = 0;
  double site_cost_ = 0;
  double violation_ = 0;
  std::vector<SiteUse> sites_;
  std::vector<EngineUse> engines_;
  std::vector<LimitUse> limits_;
  std::vector<double> traffic_;
  std::vector<Bottleneck> starved_;   ///< Worst first. Resources are the sites, then the channels.
  std::vector<int> uses_;             ///< By resource and part, if there are several parts.
  std::vector<std::uint64_t> users_;  ///< By resource: a bit for each part that uses it.
};

}  // namespace mscsim::placing
