#pragma once

#include <cstdint>
#include <vector>

#include "placement/search/plan.hpp"

namespace mscsim::placing {

/// Numbers plans: each block is a digit, which indexes its options, so with P engines on S sites a plan is a number
/// in base P·S. (A pinned block's digit has a smaller base.) Only the digits are kept, so no length overflows.
class PlanCounter {
 public:
  /// Counts over the blocks from `first` up to `end`; the first is the most significant.
  PlanCounter(const Space& space, int first, int end) : space_(space), first_(first), digits_(end - first) {}

  /// Switches a number to the counter's base: with four blocks of four options, 164 gives 2210.
  void set(std::uint64_t number) {
    for (int i = count_of(digits_) - 1; i >= 0; --i) {
      digits_[i] = static_cast<int>(number % base(i));
      number /= base(i);
    }
  }

  /// Adds one. Returns the first block whose digit changed, or `none` if the count has come round to zero.
  int advance() {
    for (int i = count_of(digits_) - 1; i >= 0; --i) {
      if (++digits_[i] < base(i)) return first_ + i;
      digits_[i] = 0;
    }
    return none;
  }

  [[nodiscard]] int choice(int block) const { return space_.options[block][digits_[block - first_]]; }
  [[nodiscard]] const std::vector<int>& digits() const { return digits_; }

  void apply(Plan& plan) const {
    for (int b = first_; b < first_ + count_of(digits_); ++b) plan.move(b, choice(b));
  }

 private:
  [[nodiscard]] int base(int digit) const { return count_of(space_.options[first_ + digit]); }

  const Space& space_;
  int first_;
  std::vector<int> digits_;
};

}  // namespace mscsim::placing
