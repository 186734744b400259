#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace mscsim {

/// Latencies weighted by records, in bins 1 % wide. Memory follows the range of the values, not their number.
class LatencyHistogram {
 public:
  /// Records that are spread evenly from the end of the slice before.
  struct Slice {
    double up_to = 0;
    double records = 0;
  };

  void add(double seconds, double records);
  /// Spreads the records evenly from `low` to `high` seconds.
  void add_range(double low, double high, double records);
  /// The first starts at `low`, and none ends before it starts.
  void add_slices(double low, std::span<const Slice> slices);

  [[nodiscard]] bool empty() const { return bins_.empty(); }
  /// The mean of the bin that holds the quantile: within 1 % of it, and exact where a bin holds one value.
  [[nodiscard]] double quantile(double fraction) const;
  /// The fullest bin, which the next latency is likeliest to touch. There must be one.
  [[nodiscard]] const auto& likely_bin() const { return *std::ranges::max_element(bins_, {}, &Bin::records); }

 private:
  struct Bin {
    double records = 0;
    double seconds = 0;
  };
  /// Makes room for a bin beyond those that it has.
  void reach(int bin);
  void put(int bin, double seconds, double records);

  int first_ = 0;
  std::vector<Bin> bins_;
};

}  // namespace mscsim
