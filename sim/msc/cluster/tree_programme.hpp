#pragma once

#include <vector>

#include "msc/cluster/labels.hpp"

namespace mscsim {

/// Rooted trees that cover all the vertices of a graph.
struct Forest {
  std::vector<int> parent;     ///< `none` for a root.
  std::vector<double> weight;  ///< Of the edge to the parent.
  std::vector<int> order;      ///< Parents before their children.
};

struct TreeProgrammeOptions {
  double capacity = 0;
  int table_limit = 256;    ///< A longer table is thinned to evenly spaced loads.
  bool optimistic = false;  ///< Thinning rounds loads down: the cut is a lower bound, but its clusters may not fit.
  int threads = 1;
};

struct ForestCut {
  Labels labels;
  double cost = 0;      ///< The weight of the forest's edges between clusters.
  bool optimal = true;  ///< No table was thinned.
};

/// Lukes' (1974) dynamic programme: the lightest cut of a forest into connected clusters that fit and whose pins agree.
/// A table holds only the reachable loads that no lighter one beats, so neither the size of the capacity nor
/// fractions cost anything by themselves. Among equal cuts it takes one with the fewest clusters.
ForestCut cut_forest(const Forest& forest, const std::vector<double>& loads, const std::vector<int>& pins,
                     const TreeProgrammeOptions& options);

/// The longest tables that keep a forest of this size within a few hundred megabytes, whatever its loads.
int affordable_table_limit(int vertices);

}  // namespace mscsim
