#pragma once

#include <cstddef>

namespace mscsim {

/// Starts to fetch an object that is needed soon. In a large run most are far from the cache, and fetching their parts
/// together is much quicker than one after the other.
template <class T>
void prefetch(const T* first, std::size_t count = 1) {
  constexpr std::size_t cache_line = 64;
  for (std::size_t offset = 0; offset < count * sizeof(T); offset += cache_line) {
    __builtin_prefetch(reinterpret_cast<const char*>(first) + offset);
  }
}

}  // namespace mscsim
