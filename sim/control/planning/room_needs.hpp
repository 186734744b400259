#pragma once

#include <optional>
#include <vector>

#include "control/state/control_state.hpp"

namespace mscsim {

/// The load that nodes can still take.
struct FreeRoom {
  std::vector<double> by_site;
  double in_all = 0;
  double widest_gap = 0;
};

/// Replicas that want room on nodes, and quick tests of whether they can all have it. On a full platform that
/// spares a hopeless search.
class RoomNeeds {
 public:
  struct Need {
    double load = 0;
    int site = none;
  };

  /// Nodes are filled to `fill` of their capacity. If the replicas are `divisible`, they may yet be split otherwise.
  RoomNeeds(std::vector<Need> needs, double fill, bool divisible = false);

  [[nodiscard]] bool fit_in_all(const FreeRoom& room) const;
  /// False only if no packing exists that leaves the other replicas where they are. Sums show most of that: for every
  /// size, the replicas of at least that size must fit into the gaps of at least that size. A short search follows.
  [[nodiscard]] bool may_fit(const FreeRoom& room, const Ledger& ledger) const;
  /// Whether they and the tenants of some nodes, packed afresh and free of all pins, each find a gap. If even that
  /// fails, a search that must also keep to sites is very unlikely to succeed.
  [[nodiscard]] bool fit_beside_tenants_of(const std::vector<NodeId>& nodes, const ControlState& state) const;

 private:
  /// Those that are pinned to a site on that site, or with `none`, all on any.
  [[nodiscard]] bool may_fit_on(const Ledger& ledger, int site) const;

  std::vector<Need> needs_;   ///< Heaviest first.
  std::vector<Need> totals_;  ///< Of all, with the site `none`, and then of each site that any is pinned to.
  double fill_;
  bool divisible_;
};

/// If nodes are filled to `fill` of their capacity.
FreeRoom free_room(const Ledger& ledger, double fill);

/// The least that the new operators of a merge need; nothing if they cannot even be split.
std::optional<RoomNeeds> room_needs(const ControlState& state, const Merged& merged, double fill);

}  // namespace mscsim
