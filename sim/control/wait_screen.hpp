#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "control/planning/room_needs.hpp"

namespace mscsim {

/// Tells, without planning it again, that a waiting application still cannot fit. Otherwise each departure would cost a
/// plan for everything that waits.
///
/// What an application needs changes with its own rates, with the nodes that are up, and with what it can share, and
/// all sharing starts at a source. So its needs are kept until one of those changes.
class WaitScreen {
 public:
  /// What is remembered of one application. A blank one is measured anew.
  struct Entry {
    std::optional<RoomNeeds> needs;
    /// The count of wide changes, and of changes to sources like each of its own, with what each was then.
    boost::container::small_vector<std::pair<const std::int64_t*, std::int64_t>, 2> changes;
  };

  enum class Outlook : std::uint8_t {
    no_room,
    fragments,  ///< The room is there, but it could be had only by moving what runs.
    may_fit
  };

  explicit WaitScreen(const ControlState& state);

  /// With `beyond_target`, it may have whole nodes, and be split to suit their gaps.
  Outlook outlook(Entry& entry, const Submission& submission, bool beyond_target);
  /// Something has been booked or given back.
  void note_bookings() { rooms_.clear(); }
  /// A running source has gained a user, is about to lose one, or is believed to have another rate.
  void note_change(OperatorId source);
  /// Something has changed that may bear on any application: nodes are up or down, or an order has been carried out.
  void note_wide_change() { ++wide_changes_; }

 private:
  Entry measure(const Submission& submission, double fill);

  const ControlState& state_;
  const Occupancy nodes_;
  /// Not if it may overload nodes or plans everything again, or if the estimator's loads change as it learns.
  bool applies_;
  std::map<double, FreeRoom> rooms_;  ///< By fill.
  std::int64_t wide_changes_ = 0;
  std::map<std::pair<std::string, std::string>, std::int64_t> changes_;  ///< By function and parameters.
};

}  // namespace mscsim
