#include "runtime/latency_histogram.hpp"

#include <algorithm>
#include <cmath>

#include "model/ids.hpp"

namespace mscsim {
namespace {

constexpr double shortest_binned = 1e-7;
constexpr double bin_growth = 1.01;
/// A range starts with one bin for this share of it, which would otherwise take hundreds of nearly empty ones.
constexpr double lumped_share = 0.02;

int bin_of(double seconds) {
  return seconds <= shortest_binned ? 0 : static_cast<int>(std::log(seconds / shortest_binned) / std::log(bin_growth));
}

}  // namespace

void LatencyHistogram::cover(int first, int last) {
  if (bins_.empty()) first_ = first;
  if (first < first_) {
    bins_.insert(bins_.begin(), first_ - first, Bin{});
    first_ = first;
  }
  if (last - first_ >= count_of(bins_)) bins_.resize(last - first_ + 1);
}

void LatencyHistogram::add(double seconds, double records) {
  if (records <= 0) return;
  const int bin = bin_of(seconds);
  cover(bin, bin);
  bins_[bin - first_].records += records;
  bins_[bin - first_].seconds += records * seconds;
}

void LatencyHistogram::add_range(double low, double high, double records) {
  if (records <= 0) return;
  if (low > high) std::swap(low, high);
  if (high <= std::max(low * bin_growth, shortest_binned)) return add((low + high) / 2, records);
  const double density = records / (high - low);
  double from = std::max(low, high * lumped_share);
  add((low + from) / 2, density * (from - low));
  const int first = bin_of(from);
  const int last = bin_of(high);
  cover(first, last);
  double edge = shortest_binned * std::pow(bin_growth, first + 1);
  for (int bin = first; bin <= last; ++bin, edge *= bin_growth) {
    const double to = bin == last ? high : std::clamp(edge, from, high);
    bins_[bin - first_].records += density * (to - from);
    bins_[bin - first_].seconds += density * (to - from) * (from + to) / 2;
    from = to;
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
