#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "model/prefetch.hpp"

namespace mscsim::records {

/// The memory that an event is likely to touch. In a large run nearly all of it has left the cache since the last
/// record, and following the pointers from one part to the next takes several times as long as the event's own work.
/// It is only a hint: what is missing from it, or has been freed, changes no result.
class Footprint {
 public:
  [[nodiscard]] bool full() const { return size_ == most_lines; }
  void add(const auto& object) { add(object, object); }
  /// Two members of one object, and those between them.
  void add(const auto& first, const auto& last) {
    const auto end = reinterpret_cast<std::uintptr_t>(&last + 1);
    for (auto line = reinterpret_cast<std::uintptr_t>(&first) / cache_line; line * cache_line < end; ++line) {
      if (size_ == 0) first_line_ = line;
      const auto distance = static_cast<std::int32_t>(line - first_line_);
      if (!full() && std::ranges::count(distances(), distance) == 0) distances_[size_++] = distance;
    }
  }

 private:
  friend class Fetcher;
  static constexpr int most_lines = 42;
  [[nodiscard]] std::span<const std::int32_t> distances() const { return {distances_.data(), size_}; }

  std::uintptr_t first_line_ = 0;
  std::uint32_t size_ = 0;
  std::array<std::int32_t, most_lines> distances_{};  ///< Of its cache lines from the first.
};

/// Fetches footprints a few lines at a time, between other work. A processor stalls, or drops prefetches, once some
/// twenty are under way.
class Fetcher {
 public:
  /// First fetches what is left of the one before. The footprint must stay where it is until the next call.
  void begin(const Footprint* footprint) {
    while (next_ < end_) fetch_some();
    next_ = end_ = nullptr;
    if (footprint == nullptr) return;
    first_line_ = footprint->first_line_;
    next_ = footprint->distances_.data();
    end_ = next_ + footprint->size_;
    fetch_some();
  }
  void fetch_some() {
    if (next_ >= end_) return;
#pragma GCC unroll 6
    for (int line = 0; line < lines_at_once; ++line)
      prefetch_line(reinterpret_cast<const char*>((first_line_ + next_[line]) * cache_line));  // NOLINT(*-int-to-ptr)
    next_ += lines_at_once;
  }

 private:
  /// The places beyond a footprint's last line stand for its first.
  static constexpr int lines_at_once = 6;
  static_assert(Footprint::most_lines % lines_at_once == 0);

  std::uintptr_t first_line_ = 0;
  const std::int32_t* next_ = nullptr;
  const std::int32_t* end_ = nullptr;
};

}  // namespace mscsim::records
