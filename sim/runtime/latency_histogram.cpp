#include "runtime/latency_histogram.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mscsim {
namespace {

constexpr double shortest_binned = 1e-7;
constexpr double bin_growth = 1.01;
/// A range starts with one bin for this share of it, which would otherwise take hundreds of nearly empty ones.
constexpr double lumped_share = 0.02;
/// Slices are added from the lowest up, so the bins just above the highest are soon needed.
constexpr int bins_in_advance = 15;

int bin_of(double seconds) {
  return seconds <= shortest_binned ? 0 : static_cast<int>(std::log(seconds / shortest_binned) / std::log(bin_growth));
}

/// Follows increasing latencies through the bins, which spares most of them a logarithm.
struct BinCursor {
  int bin = 0;
  double upper_edge = shortest_binned * bin_growth;

  void step() {
    ++bin;
    upper_edge *= bin_growth;
  }
  void seek(double seconds) {
    if (seconds > 1.2 * upper_edge) {
      bin = bin_of(seconds);
      upper_edge = shortest_binned * std::pow(bin_growth, bin + 1);
    }
    while (upper_edge <= seconds) step();
  }
};

}  // namespace

void LatencyHistogram::reach(int bin) {
  if (bins_.empty()) first_ = bin;
  // Left to itself, the vector would double, and a large run would hold a third more than it needs.
  if (bin < first_) {
    bins_.reserve(bins_.size() + (first_ - bin));
    bins_.insert(bins_.begin(), first_ - bin, Bin{});
    first_ = bin;
  } else {
    const int size = bin - first_ + 1 + bins_in_advance;
    if (std::cmp_less(bins_.capacity(), size)) bins_.reserve(size + size / 8);
    bins_.resize(size);
  }
}

inline void LatencyHistogram::put(int bin, double seconds, double records) {
  if (static_cast<std::size_t>(bin - first_) >= bins_.size()) reach(bin);
  Bin& chosen = bins_[bin - first_];
  chosen.records += records;
  chosen.seconds += records * seconds;
}

void LatencyHistogram::add(double seconds, double records) {
  if (records > 0) put(bin_of(seconds), seconds, records);
}

void LatencyHistogram::add_range(double low, double high, double records) {
  const Slice slice{std::max(low, high), records};
  add_slices(std::min(low, high), {&slice, 1});
}

void LatencyHistogram::add_slices(double low, std::span<const Slice> slices) {
  BinCursor cursor;
  for (const auto& [high, records] : slices) {
    const double start = std::exchange(low, high);
    if (records <= 0) continue;
    if (high <= std::max(start * bin_growth, shortest_binned)) {
      cursor.seek((start + high) / 2);
      put(cursor.bin, (start + high) / 2, records);
      continue;
    }
    const double density = records / (high - start);
    double from = std::max(start, high * lumped_share);
    add((start + from) / 2, density * (from - start));
    for (cursor.seek(from); cursor.upper_edge < high; cursor.step()) {
      put(cursor.bin, (from + cursor.upper_edge) / 2, density * (cursor.upper_edge - from));
      from = cursor.upper_edge;
    }
    put(cursor.bin, (from + high) / 2, density * (high - from));
  }
}

double LatencyHistogram::quantile(double fraction) const {
  double total = 0;
  for (const Bin& bin : bins_) total += bin.records;
  double below = 0;
  double value = 0;
  for (const Bin& bin : bins_) {
    if (bin.records <= 0) continue;
    value = bin.seconds / bin.records;
    below += bin.records;
    if (below >= fraction * total) break;
  }
  return value;
}

}  // namespace mscsim
