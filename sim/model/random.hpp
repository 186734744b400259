#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace mscsim {

/// Random numbers that repeat on every machine: SplitMix64 (Steele, Lea and Flood 2014) under Boost's distributions.
/// Eight bytes of state, so every source and replica can afford a stream of its own.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed) : state_(seed) {}
  /// A stream for one purpose, so that drawing more from one never shifts another.
  Random(std::uint64_t seed, std::string_view purpose, std::uint64_t index = 0);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  /// Uniform on 0 … count − 1.
  int below(int count) { return static_cast<int>((((*this)() >> 32U) * static_cast<std::uint64_t>(count)) >> 32U); }
  /// Uniform on low … high, both included.
  int between(int low, int high) { return low + below(high - low + 1); }
  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double exponential(double mean);
  double normal(double mean, double deviation);

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (int i = static_cast<int>(items.size()); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace mscsim
