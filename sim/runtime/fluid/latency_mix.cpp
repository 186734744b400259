#include "runtime/fluid/latency_mix.hpp"

#include <numbers>
#include <utility>

#include "model/ids.hpp"
#include "model/numeric.hpp"

namespace mscsim {
namespace {

constexpr int most_paths = 8;

/// The upper end of a slice of the normal distribution, and the share of it that the slice holds.
struct NormalSlice {
  double z;
  double share;
};

const std::vector<NormalSlice>& normal_slices() {
  static const std::vector<NormalSlice> slices = [] {
    std::vector<NormalSlice> all;
    double below = 0;
    // Percentiles are read only at the median and the 99th, and those are ends of slices for a single distribution.
    for (const double z : {-1.5, -1.0, -0.6, -0.3, 0.0, 0.3, 0.6, 0.9, 1.2, 1.5, 1.8, 2.05, 2.326, 2.6, 3.0, 3.8}) {
      const double up_to = z > 3.5 ? 1 : std::erfc(-z / std::sqrt(2.0)) / 2;
      all.push_back({z, up_to - std::exchange(below, up_to)});
    }
    return all;
  }();
  return slices;
}

/// The quantiles of a delay, by the value that a standard normal variable has at the same rank. The waits for timers
/// are taken as a normal variable squeezed between their bounds, which is exact for a single one. The rest is a gamma
/// distribution, by Wilson and Hilferty's cube. The two parts' deviations from their means add as squares.
class Quantiles {
 public:
  explicit Quantiles(const Delay& delay) : fixed_(delay.fixed), bounded_(delay.bounded) {
    const double rest = delay.random - bounded_;
    if (rest > negligible_share * bounded_) {
      mean_ = rest;
      ninth_ = std::max(0.0, delay.variance - delay.bounded_variance) / (9 * rest * rest);
      deviation_ = std::sqrt(ninth_);
    }
    if (bounded_ == 0) return;
    const double sine = std::sin(std::numbers::pi / 2 * delay.bounded_variance / (bounded_ * bounded_));
    squeeze_ = std::sqrt(sine / (1 - sine) / 2);
  }

  [[nodiscard]] double at(double z) const {
    const double root = std::max(0.0, 1 - ninth_ + z * deviation_);
    const double gamma = mean_ * root * root * root;
    if (bounded_ == 0) return fixed_ + gamma;
    const auto signed_square = [](double x) { return x * std::abs(x); };
    const double square = signed_square(gamma - mean_) + signed_square(bounded_ * std::erf(squeeze_ * z));
    return fixed_ + bounded_ + mean_ + std::copysign(std::sqrt(std::abs(square)), square);
  }

  [[nodiscard]] double share_above(double value) const {
    double low = -8;
    double high = 8;
    while (high - low > 1e-4) (at((low + high) / 2) > value ? high : low) = (low + high) / 2;
    return std::erfc(high / std::sqrt(2.0)) / 2;
  }

 private:
  /// The bounded part is kept in single precision, so less than this share of it is a rounding error.
  static constexpr double negligible_share = 1e-5;

  double fixed_;
  double bounded_;
  double squeeze_ = 0;
  double mean_ = 0;
  double ninth_ = 0;
  double deviation_ = 0;
};

void add_spread(LatencyHistogram& histogram, const Delay& delay, double records) {
  const Quantiles quantiles(delay);
  boost::container::small_vector<LatencyHistogram::Slice, 16> slices;
  for (const auto& [z, share] : normal_slices()) slices.push_back({quantiles.at(z), records * share});
  histogram.add_slices(quantiles.at(-2.5), {slices.data(), slices.size()});
}

/// The share of a delay's distribution that is above `value`. Without a bounded part the cube can be inverted.
double share_of_delay_above(const Delay& delay, double value) {
  if (value <= delay.fixed) return 1;
  if (delay.bounded > 0) return Quantiles(delay).share_above(value);
  const double ninth = delay.variance / (9 * delay.random * delay.random);
  return std::erfc((std::cbrt((value - delay.fixed) / delay.random) - 1 + ninth) / std::sqrt(2 * ninth)) / 2;
}

}  // namespace

Delay Delay::uniform(double mean) {
  const double variance = mean * mean / 3;
  return {0, mean, variance, 0, static_cast<float>(mean), static_cast<float>(variance)};
}

Delay& Delay::operator+=(const Delay& other) {
  fixed += other.fixed;
  random += other.random;
  variance += other.variance;
  network += other.network;
  bounded += other.bounded;
  bounded_variance += other.bounded_variance;
  return *this;
}

void DelayBlend::add(double weight, const Delay& delay) {
  if (weight <= 0) return;
  least_ = weight_ == 0 ? delay.fixed : std::min(least_, delay.fixed);
  if (weight_ == 0 || delay.bounded < bounded_) {
    bounded_ = delay.bounded;
    bounded_variance_ = delay.bounded_variance;
  }
  weight_ += weight;
  mean_ += weight * delay.mean();
  square_ += weight * (delay.variance + delay.mean() * delay.mean());
  network_ += weight * delay.network;
}

Delay DelayBlend::result() const {
  if (weight_ == 0) return {};
  const double mean = mean_ / weight_;
  if (fits(mean, least_)) return {mean, 0, 0, network_ / weight_};
  return {least_,   mean - least_,    std::max(0.0, square_ / weight_ - mean * mean), network_ / weight_,
          bounded_, bounded_variance_};
}

void LatencyMix::absorb(const LatencyMix& other, double weight, const Delay& delay, double now) {
  if (weight <= 0) return;
  for (Path path : other.paths_) {
    path.weight *= weight;
    path.delay += delay;
    paths_.push_back(path);
    if (count_of(paths_) > most_paths) join_closest(now);
  }
}

void LatencyMix::join_closest(double now) {
  const auto latency = [&](const Path& path) { return path.wait.at(now) + path.delay.mean(); };
  std::stable_sort(paths_.begin(), paths_.end(), [&](const Path& a, const Path& b) { return latency(a) < latency(b); });
  int closest = 0;
  double least = infinity;
  for (int i = 0; i + 1 < count_of(paths_); ++i) {
    const Path& a = paths_[i];
    const Path& b = paths_[i + 1];
    const double gap = (latency(b) - latency(a)) / (latency(b) + 1e-9) + std::abs(a.wait.slope - b.wait.slope);
    if (const double error = gap * std::min(a.weight, b.weight); error < least) {
      least = error;
      closest = i;
    }
  }
  LatencyMix pair;
  pair.paths_.assign(paths_.begin() + closest, paths_.begin() + closest + 2);
  paths_[closest] = {pair.paths_[0].weight + pair.paths_[1].weight, pair.mean_wait(now), pair.mean_delay()};
  paths_.erase(paths_.begin() + closest + 1);
}

void LatencyMix::lengthen(const Delay& delay) {
  for (Path& path : paths_) path.delay += delay;
}

void LatencyMix::set_wait(const Line& wait) {
  for (Path& path : paths_) path.wait = wait;
}

Line LatencyMix::mean_wait(double now) const {
  Line sum{now, 0, 0};
  double weight = 0;
  for (const Path& path : paths_) {
    weight += path.weight;
    sum.value += path.weight * path.wait.at(now);
    sum.slope += path.weight * path.wait.slope;
  }
  return weight > 0 ? Line{now, sum.value / weight, sum.slope / weight} : sum;
}

Delay LatencyMix::mean_delay() const {
  DelayBlend blend;
  for (const Path& path : paths_) blend.add(path.weight, path.delay);
  return blend.result();
}

double LatencyMix::share_above(double limit, double now) const {
  double above = 0;
  double all = 0;
  for (const auto& [weight, wait, delay] : paths_) {
    const double waited = std::max(0.0, wait.at(now));
    all += weight;
    if (delay.random > 0 && delay.variance > 0) {
      above += weight * share_of_delay_above(delay, limit - waited);
    } else if (!fits(waited + delay.mean(), limit)) {
      above += weight;
    }
  }
  return all > 0 ? above / all : 0;
}

void LatencyMix::add_to(std::vector<Cohort>& cohorts, double from, double to, double records) const {
  for (const auto& [weight, wait, delay] : paths_) {
    const double low = std::max(0.0, std::min(wait.at(from), wait.at(to)));
    const double range = std::max(low, std::max(wait.at(from), wait.at(to))) - low;
    cohorts.push_back({weight * records, low, range, delay});
  }
}

void Cohort::add_to(LatencyHistogram& histogram) const {
  const double spread = std::sqrt(delay.variance);
  if (delay.random == 0 || spread <= std::max(wait_range / 10, 1e-3 * (least_wait + delay.mean()))) {
    histogram.add_range(least_wait + delay.mean(), least_wait + wait_range + delay.mean(), records);
  } else {
    Delay whole{least_wait, wait_range / 2, wait_range * wait_range / 12};
    add_spread(histogram, whole += delay, records);
  }
}

}  // namespace mscsim
