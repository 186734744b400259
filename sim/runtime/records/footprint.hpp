#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "runtime/prefetch.hpp"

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

  /// A processor drops prefetches once some twenty are under way, so the halves should be asked for at different times.
  void fetch_first_half() const { fetch(distances().first(size_ / 2)); }
  void fetch_second_half() const { fetch(distances().subspan(size_ / 2)); }

 private:
  static constexpr int most_lines = 42;
  [[nodiscard]] std::span<const std::int32_t> distances() const { return {distances_.data(), size_}; }
  void fetch(std::span<const std::int32_t> part) const {
    for (const std::int32_t distance : part)
      prefetch_line(reinterpret_cast<const char*>((first_line_ + distance) * cache_line));  // NOLINT(*-int-to-ptr)
  }

  std::uintptr_t first_line_ = 0;
  std::uint32_t size_ = 0;
  std::array<std::int32_t, most_lines> distances_{};  ///< Of its cache lines from the first.
};

}  // namespace mscsim::records
