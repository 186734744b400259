#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "model/ids.hpp"

namespace mscsim {

/// Ids that are gathered often, with repeats, and taken all at once.
template <class Id>
class IdSet {
 public:
  void insert(Id id) {
    if (!std::exchange(marks_.reach(id).listed, true)) ids_.push_back(id);
  }

  /// Empties it. The ids are increasing.
  std::vector<Id> take() {
    for (const Id id : ids_) marks_[id].listed = false;
    std::ranges::sort(ids_);
    return std::exchange(ids_, {});
  }

 private:
  struct Mark {
    bool listed = false;
  };
  Table<Id, Mark> marks_;
  std::vector<Id> ids_;
};

}  // namespace mscsim
