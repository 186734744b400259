#pragma once

#include <cstddef>

namespace mscsim {

inline constexpr std::size_t cache_line = 64;

inline void prefetch_line(const char* line) {
  __builtin_prefetch(line);
  // Without this, g++ takes a function that only prefetches for one that does nothing, and drops the calls to it.
  asm volatile("");
}

/// Starts to fetch an object that is needed soon. In a large run most are far from the cache, and fetching their parts
/// together is much quicker than one after the other.
template <class T>
void prefetch(const T* first, std::size_t count = 1) {
  for (std::size_t offset = 0; offset < count * sizeof(T); offset += cache_line) {
    prefetch_line(reinterpret_cast<const char*>(first) + offset);
  }
}

/// The same for two members of one object, and those between them.
void prefetch_from_to(const auto& first, const auto& last) {
  const char* end = reinterpret_cast<const char*>(&last + 1);
  for (const char* line = reinterpret_cast<const char*>(&first); line < end; line += cache_line) prefetch_line(line);
  prefetch_line(end - 1);
}

}  // namespace mscsim
