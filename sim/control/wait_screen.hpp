#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "control/books.hpp"
#include "control/room_needs.hpp"

namespace mscsim {

/// Tells, without merging or planning it again, that a waiting application still cannot fit. Otherwise each departure
/// would cost a plan for everything that waits.
///
/// What an application needs changes with its own rates, with the engines that are up, and with what it can share, and
/// all sharing starts at a source. So its needs are kept until its rates step, nodes fail or recover, or something
/// happens to a running source like one of its own.
class WaitScreen {
 public:
  /// What is remembered of one application.
  struct Entry {
    std::optional<RoomNeeds> needs;
    double measured_at = 0;
    double next_step = 0;  ///< Of its own rates, after that.
    /// The count of wide changes, and of changes to sources like each of its own, with what each was then.
    std::vector<std::pair<const std::int64_t*, std::int64_t>> changes;
  };

  explicit WaitScreen(Books& books);

  /// Leaves the books as they were.
  bool may_fit(Entry& entry, AppId app, const Application& application, double now);
  /// A running source has gained a user, is about to lose one, or is believed to have another rate.
  void note_change(OperatorId source);
  /// Something has changed that may bear on any application: nodes are up or down, or an operator's pins or replicas
  /// were set.
  void note_wide_change() { ++wide_changes_; }

 private:
  Entry measure(AppId app, const Application& application, double now);
  [[nodiscard]] std::optional<RoomNeeds> needs_of(AppId app) const;

  Books& books_;
  /// Not if it may overload nodes or move other applications, or if the estimator's loads change as it learns.
  bool applies_;
  std::int64_t wide_changes_ = 0;
  std::map<std::pair<std::string, std::string>, std::int64_t> changes_;  ///< By function and parameters.
};

}  // namespace mscsim
