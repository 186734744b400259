#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "runtime/latency_histogram.hpp"
#include "runtime/series.hpp"

namespace mscsim {

/// The seconds that a record spends in some steps: a part that every record pays, and a random part above it.
struct Delay {
  double fixed = 0;
  double random = 0;  ///< Its mean.
  double variance = 0;
  double network = 0;  ///< How much of the mean is spent on the network.
  /// How much of the random part, and of its variance, comes from waits for timers. Those have no tail.
  float bounded = 0;
  float bounded_variance = 0;

  /// A wait that is anything from 0 to twice its mean.
  static Delay uniform(double mean);

  [[nodiscard]] double mean() const { return fixed + random; }
  /// Steps are taken to be independent.
  Delay& operator+=(const Delay& other);
};

/// One delay with the mean and variance of several, each taken by a share of the records.
class DelayBlend {
 public:
  void add(double weight, const Delay& delay);
  [[nodiscard]] Delay result() const;

 private:
  double weight_ = 0;
  double least_ = 0;
  double mean_ = 0;
  double square_ = 0;
  double network_ = 0;
  float bounded_ = 0;  ///< The least of any of them, with its variance.
  float bounded_variance_ = 0;
};

/// Records that came along one path, and whose waits as backlog or lag are spread evenly over a range.
struct Cohort {
  double records = 0;
  double least_wait = 0;
  double wait_range = 0;
  Delay delay;

  void add_to(LatencyHistogram& histogram) const;
};

/// The latency of the records at one point of the graph, by the paths that they came along.
class LatencyMix {
 public:
  struct Path {
    double weight = 1;
    Line wait;  ///< As backlog and lag, by the time at which a record passes.
    Delay delay;
  };

  LatencyMix() = default;
  explicit LatencyMix(const Line& wait) : paths_{{1, wait, {}}} {}

  /// Adds the paths of `other`, with `weight` in all and each longer by `delay`. Beyond a few, the closest are joined.
  void absorb(const LatencyMix& other, double weight, const Delay& delay, double now);
  void clear() { paths_.clear(); }
  void lengthen(const Delay& delay);
  void set_wait(const Line& wait);

  [[nodiscard]] Line mean_wait(double now) const;
  [[nodiscard]] Delay mean_delay() const;
  /// The share of the records that pass at `now` whose latency is above `limit`.
  [[nodiscard]] double share_above(double limit, double now) const;
  /// Appends a cohort for each path, of the records that passed at an even pace from `from` to `to`.
  void add_to(std::vector<Cohort>& cohorts, double from, double to, double records) const;

 private:
  void join_closest(double now);

  boost::container::small_vector<Path, 1> paths_;
};

}  // namespace mscsim
