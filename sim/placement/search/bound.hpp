#pragma once

#include <vector>

#include "placement/search/plan.hpp"

namespace mscsim::placing {

/// An admissible estimate of what a partial plan will cost once it is whole, for searches that assign blocks in order.
/// It keeps one arc from each block to an earlier one and solves that forest exactly, once, in O(blocks · choices²);
/// arcs to assigned blocks, the room left on each site and the nodes still to be paid for tighten it.
class LowerBound {
 public:
  explicit LowerBound(const Space& space);

  /// For a feasible plan with the first `assigned` blocks assigned. Infinity if some block has nowhere left to go.
  [[nodiscard]] double operator()(const Plan& plan, int assigned) const;
  /// An unassigned block's part of that bound, if it takes `choice` and all earlier blocks are assigned.
  [[nodiscard]] double part_of(const Plan& plan, int block, int choice) const {
    return plan.linear_cost(block, choice) + below_[block * space_.choices + choice];
  }
  /// Its part as it stands: the least over the choices that have room.
  [[nodiscard]] double least_part_of(const Plan& plan, int block) const;

 private:
  [[nodiscard]] double nodes_to_come(const Plan& plan, int assigned) const;
  [[nodiscard]] double fewest_new_nodes(const Plan& plan, int assigned) const;

  const Space& space_;
  std::vector<int> parent_;
  std::vector<double> below_;      ///< By block and choice: the least cost of the block's subtree, without the block.
  std::vector<double> lightest_;   ///< By block: its least load on any choice.
  std::vector<double> load_from_;  ///< The least load of this block and all later ones.
  double node_price_ = infinity;
  double load_price_ = infinity;
};

}  // namespace mscsim::placing
