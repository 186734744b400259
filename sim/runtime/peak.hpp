#pragma once

#include <algorithm>
#include <cstdint>

namespace mscsim {

/// A count and the most that it has been. What it passes through within one instant does not count.
class Peak {
 public:
  void add(std::int64_t change, double now) {
    if (now > since_) peak_ = std::max(peak_, count_);
    since_ = now;
    count_ += change;
  }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t peak() const { return std::max(peak_, count_); }

 private:
  std::int64_t count_ = 0;
  std::int64_t peak_ = 0;
  double since_ = 0;
};

}  // namespace mscsim
