#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "control/planning/subgraph.hpp"

namespace mscsim {

/// The nodes as a plan finds them and fills them: the ledger, which it leaves as it is, less what the scope holds, plus
/// what has been packed so far. It costs what the plan touches, not the size of the platform.
class Occupancy {
 public:
  struct Use {
    Claim claim;
    int tenants = 0;
  };

  explicit Occupancy(const Subgraph& graph);
  /// With nothing in scope.
  explicit Occupancy(const Ledger& ledger) : ledger_(&ledger) {}

  [[nodiscard]] const NodeLayout& layout() const { return ledger_->layout(); }
  [[nodiscard]] Use operator[](NodeId node) const;
  /// `claim.load` is what the replicas draw of the node.
  void add(NodeId node, const Claim& claim, int tenants);

  /// Every engine of every site, with what is left of it without the scope of the graph that this was made for.
  [[nodiscard]] std::vector<Choice> choices(const Subgraph& graph) const;

  // All of these count only nodes that are up.

  [[nodiscard]] int free_nodes(int pool) const;
  /// One that the scope has left, since it need not boot, or else the first of the pool.
  [[nodiscard]] std::optional<NodeId> first_free(int pool) const;

  /// Calls `visit(load, node)` for nodes in use: those that the plan has touched, and then the others from the emptiest
  /// up. Each of the two lists ends when `visit` returns false.
  template <class Visit>
  void from_emptiest(int pool, Visit&& visit) const {
    for (auto entry = in_use_.lower_bound({pool, -1, NodeId{}}); entry != in_use_.end() && std::get<0>(*entry) == pool;
         ++entry) {
      if (!visit(std::get<1>(*entry), std::get<2>(*entry))) break;
    }
    for (const auto& [load, node] : ledger_->listing(pool).in_use) {
      if (!changed_.contains(node) && !visit(load, node)) break;
    }
  }

  /// Calls `visit(load)` for the `count` emptiest nodes in use, and perhaps for as many others.
  void emptiest(int pool, int count, auto visit) const {
    int wanted = count;
    from_emptiest(pool, [&](double load, NodeId /*node*/) {
      visit(load);
      if (--wanted > 0) return true;
      wanted = count;
      return false;
    });
  }

  /// As `from_emptiest`, but from the fullest down, beginning with those that have at most `most_load`.
  template <class Visit>
  void from_fullest(int pool, double most_load, Visit&& visit) const {
    constexpr NodeId last{INT32_MAX};
    for (auto entry = std::reverse_iterator(in_use_.upper_bound({pool, most_load, last}));
         entry != in_use_.rend() && std::get<0>(*entry) == pool; ++entry) {
      if (!visit(std::get<1>(*entry), std::get<2>(*entry))) break;
    }
    const auto& booked = ledger_->listing(pool).in_use;
    for (auto above = booked.upper_bound({most_load, last}); above != booked.begin();) {
      const auto [load, node] = *--above;
      if (!changed_.contains(node) && !visit(load, node)) break;
    }
  }

 private:
  using Entry = std::tuple<int, double, NodeId>;  ///< A pool, a load and a node.

  void set(NodeId node, const Use& use);

  const Ledger* ledger_;
  std::map<NodeId, Use> changed_;
  std::set<Entry> in_use_;   ///< Those of `changed_` that have tenants,
  std::set<Entry> vacated_;  ///< and those that have none, with the load that they had.
  struct PoolChange {
    int freed = 0;           ///< Nodes vacated, less those taken.
    NodeId searched_from{};  ///< The ledger's free nodes below it have been taken.
  };
  mutable std::map<int, PoolChange> pools_;
};

}  // namespace mscsim
