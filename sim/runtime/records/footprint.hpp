#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "model/prefetch.hpp"

namespace mscsim::records {

/// The memory that an event is likely to touch. In a large run nearly all of it has left the cache since the last
/// record, and following the pointers from one part to the next takes several times as long as the event's own work.
/// It is only a hint: what is missing from it, or has been freed, changes no result.
class Footprint {
 public:
  [[nodiscard]] bool full() const { return distances_.back() != 0; }
  void add(const auto& object) { add(object, object); }
  /// Two members of one object, and those between them.
  void add(const auto& first, const auto& last) {
    for_each_line(&first, &last + 1, [this](std::uintptr_t line) {
      if (first_line_ == 0) first_line_ = line;
      const auto distance = static_cast<std::int32_t>(line - first_line_);
      auto* place = std::find_if(distances_.begin() + 1, distances_.end(),
                                 [distance](std::int32_t known) { return known == 0 || known == distance; });
      if (place != distances_.end() && distance != 0) *place = distance;
    });
  }

 private:
  friend class Fetcher;
  /// With its alarm, a footprint of so many takes two lines itself.
  static constexpr int most_lines = 28;

  std::uintptr_t first_line_ = 0;
  std::array<std::int32_t, most_lines> distances_{};  ///< Of its cache lines from the first; 0 after the last.
};

/// Fetches footprints a few lines at a time, between other work. A processor stalls, or drops prefetches, once some
/// twenty are under way.
class Fetcher {
 public:
  /// First fetches what is left of the one before. The footprint must stay where it is until the next call.
  void begin(const Footprint* footprint) {
    while (next_ < end_) fetch_some();
    next_ = end_ = nullptr;
    if (footprint == nullptr || footprint->first_line_ == 0) return;
    first_line_ = footprint->first_line_;
    next_ = footprint->distances_.data();
    end_ = next_ + Footprint::most_lines;
    fetch_some();
  }
  void fetch_some() {
    if (next_ >= end_) return;
#pragma GCC unroll 4
    for (int line = 0; line < lines_at_once; ++line) prefetch_line(first_line_ + next_[line]);
    next_ = next_[lines_at_once - 1] == 0 ? end_ : next_ + lines_at_once;
  }

 private:
  static constexpr int lines_at_once = 4;
  static_assert(Footprint::most_lines % lines_at_once == 0);

  std::uintptr_t first_line_ = 0;
  const std::int32_t* next_ = nullptr;
  const std::int32_t* end_ = nullptr;
};

}  // namespace mscsim::records
