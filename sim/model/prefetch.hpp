#pragma once

#include <cstddef>
#include <cstdint>

namespace mscsim {

inline constexpr std::size_t cache_line = 64;

/// Calls `visit(number)` for each cache line that holds a byte from `begin` up to `end`.
void for_each_line(const void* begin, const void* end, auto visit) {
  const auto limit = reinterpret_cast<std::uintptr_t>(end);
  for (auto line = reinterpret_cast<std::uintptr_t>(begin) / cache_line; line * cache_line < limit; ++line) visit(line);
}

inline void prefetch_line(std::uintptr_t number) {
  __builtin_prefetch(reinterpret_cast<const char*>(number * cache_line));  // NOLINT(*-int-to-ptr)
  // Without this, g++ takes a function that only prefetches for one that does nothing, and drops the calls to it.
  asm volatile("");
}

/// Starts to fetch an object that is needed soon. In a large run most are far from the cache, and fetching their parts
/// together is much quicker than one after the other.
template <class T>
void prefetch(const T* first, std::size_t count = 1) {
  for_each_line(first, first + count, [](std::uintptr_t line) { prefetch_line(line); });
}

/// The same for two members of one object, and those between them.
void prefetch_from_to(const auto& first, const auto& last) {
  for_each_line(&first, &last + 1, [](std::uintptr_t line) { prefetch_line(line); });
}

}  // namespace mscsim
