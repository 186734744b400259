#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <vector>

#include "control/planning/occupancy.hpp"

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
  [[nodiscard]] bool may_fit(const FreeRoom& room, const Occupancy& nodes) const;
  /// Where that is found: on a site that some are pinned to, or with `none`, on the whole platform.
  [[nodiscard]] std::optional<int> cramped_site(const Occupancy& nodes) const;
  /// Whether they and the tenants of some nodes, packed afresh and free of all pins, each find a gap. If even that
  /// fails, a search that must also keep to sites is very unlikely to succeed.
  [[nodiscard]] bool fit_beside_tenants_of(const std::vector<NodeId>& nodes, const ControlState& state) const;

 private:
  /// Those that are pinned to a site on that site, or with `none`, all on any.
  [[nodiscard]] bool may_fit_on(const Occupancy& nodes, int site) const;

  std::vector<Need> needs_;  ///< Heaviest first.
  /// Of all, with the site `none`, and then of each site that any is pinned to.
  boost::container::small_vector<Need, 1> totals_;
  double heaviest_ = 0;
  double fill_;
  bool divisible_;
};

/// If nodes are filled to `fill` of their capacity.
FreeRoom free_room(const Occupancy& nodes, double fill);

/// The least that the new operators of a merge need; nothing if they cannot even be split.
std::optional<RoomNeeds> room_needs(const ControlState& state, const Merged& merged, double fill);

}  // namespace mscsim
