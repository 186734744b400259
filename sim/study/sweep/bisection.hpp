#pragma once

#include "model/ids.hpp"

namespace mscsim {

/// Finds the lowest of `count` positions that passes, if all above one that passes do too; or the highest, if all
/// below do. It takes at most ⌊log₂ count⌋ + 1 probes, which include the answer and the neighbour that fails.
class Bisection {
 public:
  Bisection(int count, bool lowest) : count_(count), lowest_(lowest), passing_(count) {}

  [[nodiscard]] bool over() const { return passing_ - failing_ == 1; }
  [[nodiscard]] int probe() const { return oriented(middle()); }
  void tell(bool passed) {
    int& bound = passed ? passing_ : failing_;
    bound = middle();
  }
  /// `none` if nothing passes.
  [[nodiscard]] int answer() const { return passing_ == count_ ? none : oriented(passing_); }

 private:
  [[nodiscard]] int middle() const { return (failing_ + passing_) / 2; }
  [[nodiscard]] int oriented(int position) const { return lowest_ ? position : count_ - 1 - position; }

  int count_;
  bool lowest_;
  int failing_ = -1;
  int passing_;
};

}  // namespace mscsim
