#pragma once

#include <optional>
#include <vector>

#include "control/plan.hpp"
#include "msc/clustering.hpp"

namespace mscsim {

/// A plan in the making: the operators of a scope, split into pieces and gathered into units, but not yet placed.
struct Draft {
  struct Op {
    OperatorId id{};
    Replicas before;
    std::vector<double> load;  ///< Of all its pieces, by choice; infinity where it may not run.
    double reference = 0;      ///< The load by which it is split and clustered.
    int first_piece = 0;
    int pieces = 0;
  };
  /// A replica without a place.
  struct Piece {
    int op = 0;
    double share = 1;
    int unit = none;
    const Replica* origin = nullptr;  ///< The running replica that it takes its state from.
  };
  /// A cluster.
  struct Unit {
    std::vector<int> pieces;
    std::optional<Replica> anchor;  ///< A running neighbour that it was clustered with.
    int choice = none;
    Claim claim;  ///< At its choice.
    NodeId node{};
    int parted_from = none;  ///< The unit of pinned pieces that it was clustered with.
  };

  std::vector<Op> ops;  ///< In the order of the scope.
  std::vector<Piece> pieces;
  std::vector<Unit> units;
};

/// Calls `visit(input, consumer)` for each edge with an end in the scope.
template <class Visit>
void for_each_edge(const Books& books, const std::vector<OperatorId>& scope, Visit&& visit) {
  for (const OperatorId id : scope) {
    const MergedOperator& op = books.flow()[id];
    for (const Input& input : op.inputs) visit(input, id);
    for (const OperatorId consumer : op.consumers) {
      if (position_in(scope, consumer) != none) continue;
      for (const Input& input : books.flow()[consumer].inputs) {
        if (input.from == id) visit(input, consumer);
      }
    }
  }
}

/// Where an operator's load depends on its choice, which of those loads it is split and clustered by.
struct Sizing {
  double capacity = 0;
  bool optimistic = false;   ///< The lightest; otherwise the heaviest, which keeps every choice open.
  std::vector<int> choices;  ///< If given, for each operator: the load at this one.
  bool overloaded = false;   ///< Replicas are equal and no more than the nodes, since the slowest sets the pace.
};

/// Fills `ops` (whose `id` and `before` are set) and `pieces`. Returns why an operator can run nowhere, if one cannot.
std::string split_draft(const Books& books, const PlanRequest& request, const Sizing& sizing, Draft& draft);

/// Fills `units`, with clusters of at most `capacity`; if that is 0, with one piece each. The nodes of running
/// neighbours take part as vertices, so that the cut falls where they are full.
void cluster_draft(const Books& books, const PlanRequest& request, const ClusteringAlgorithm& algorithm,
                   double capacity, Draft& draft);

/// Clustering ties free operators to pinned ones before their sites are known. This gives the free pieces of each such
/// unit a unit of their own, so that placement can send them elsewhere. Returns whether there were any.
bool part_free_from_pinned(const Books& books, Draft& draft);

/// Joins again the parted units that were given the same choice.
void rejoin_parted(Draft& draft);

/// Sets the claim of each unit, which must have its choice. Writing to and reading from brokers is part of it.
void claim_units(const Books& books, const PlanRequest& request, Draft& draft);

}  // namespace mscsim
