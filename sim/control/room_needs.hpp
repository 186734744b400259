#pragma once

#include <vector>

#include "control/ledger.hpp"

namespace mscsim {

/// Replicas that want room on nodes, and a quick test of whether they can all have it: for every size, the replicas of
/// at least that size must fit into the gaps of at least that size. On a full platform that spares a hopeless search.
class RoomNeeds {
 public:
  struct Need {
    double load = 0;
    int site = none;
  };
  /// What the replicas still hold in the ledger, and would give back if they were placed again.
  struct Held {
    double load = 0;
    int nodes = 0;
  };

  /// Nodes are filled to `capacity`. A replica above it needs one to itself.
  RoomNeeds(std::vector<Need> needs, double capacity, Held held);

  /// If false, no packing exists. If true, one may.
  [[nodiscard]] bool may_fit(const Ledger& ledger) const;

 private:
  /// Those that are pinned to a site on that site, or with `none`, all on any.
  [[nodiscard]] bool may_fit_on(const Ledger& ledger, int site) const;

  std::vector<Need> needs_;  ///< Heaviest first.
  std::vector<int> sites_;   ///< That any is pinned to.
  double capacity_;
  Held held_;
};

}  // namespace mscsim
