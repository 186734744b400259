#include "runtime/fluid/queueing.hpp"

#include <utility>

#include "model/numeric.hpp"
#include "runtime/fluid/queueing_constants.hpp"

namespace mscsim {
namespace {

/// Close to saturation a queue takes longer to reach its steady state than rates stay the same.
constexpr double longest_queue = 1000;
constexpr double saturated = 1 - 1e-6;

constexpr int most_sharing_rounds = 40;
constexpr double sharing_precision = 1e-4;

constexpr const QueueingConstants& fitted = queueing_constants;

/// The exponents are fitted to two or three digits, so single precision will do, and takes half the time.
double fitted_power(double base, double exponent) {
  return std::pow(static_cast<float>(base), static_cast<float>(exponent));
}

/// Stations that are each busy, while this one is, with a chance of `pressure` times its slowdown.
struct Rivals {
  double pressure;
  double count;

  [[nodiscard]] double ever_busy() const { return pressure > 0 ? count : 0; }
};

/// The number of threads that are busy together on a node, as far as its cores care: the mean, and the chance of each
/// number that leaves a core idle.
class BusyThreads {
 public:
  /// One thread is busy to begin with.
  explicit BusyThreads(double cores) : cores_(cores), chances_(static_cast<std::size_t>(std::ceil(cores)) - 1) {
    chances_.front() = 1;
  }

  /// Adds threads that are each busy with this chance, whatever the others do.
  void add(double count, double chance) {
    mean_ += count * chance;
    for (int thread = 0; thread < count; ++thread) {
      const double busy = chance * std::min(1.0, count - thread);
      for (std::size_t k = chances_.size() - 1; k > 0; --k) chances_[k] += busy * (chances_[k - 1] - chances_[k]);
      chances_.front() *= 1 - busy;
    }
  }

  /// The mean of max(1, threads / cores).
  [[nodiscard]] double slowdown() const {
    double idle_cores = 0;
    for (int k = 0; k < count_of(chances_); ++k) idle_cores += chances_[k] * (cores_ - (k + 1));
    return std::max(1.0, (mean_ + idle_cores) / cores_);
  }
  [[nodiscard]] double mean() const { return mean_; }

 private:
  double cores_;
  double mean_ = 1;
  boost::container::small_vector<double, 16> chances_;  ///< Of 1, 2, and so on.
};

/// How a station fares beside the others on its resource.
struct Sharing {
  double slowdown = 1;
  double contention = 1;  ///< The share of the other busy stations that cost it time: all of them, on one core.
};

/// What a station meets on its resource.
struct Competition {
  double in_step = 0;  ///< Stations that are busy with the same record of the source.
  boost::container::small_vector<Rivals, 66> rivals;
  boost::container::small_vector<Rivals, 8> companions;  ///< On several cores: `in_step`, as chances and counts.
  double heaviest_load = 0;
  double kindred_load = 0;  ///< Of those that have the same source, each counted up to the station's own.

  /// The mean number of stations that share the resource while it is busy, itself included.
  [[nodiscard]] double slowdown() const {
    double all_pressure = 0;
    double highest_pressure = 0;
    for (const auto& [pressure, count] : rivals) {
      all_pressure += pressure * count;
      highest_pressure = std::max(highest_pressure, pressure);
    }
    if (highest_pressure * (1 + in_step) < 1 - all_pressure) return (1 + in_step) / (1 - all_pressure);
    // Some rivals are always busy.
    double slowdown = 1 + in_step;
    for (const Rivals& group : rivals) slowdown += group.ever_busy();
    // Newton's method from above on a concave, piecewise linear function: it ends when no rival changes its piece.
    while (true) {
      double always_busy = 1 + in_step;
      double slope = 0;
      for (const auto& [pressure, count] : rivals) {
        const double saturated_count = pressure * slowdown >= 1 ? count : 0;
        always_busy += saturated_count;
        slope += pressure * (count - saturated_count);
      }
      if (slope >= 1 || always_busy / (1 - slope) >= slowdown) return slowdown;
      slowdown = always_busy / (1 - slope);
    }
  }

  /// Threads slow each other only when more are busy than there are cores, so their distribution counts and not just
  /// their mean. Slower threads are busy more often; the least fixed point of that is approached from below.
  [[nodiscard]] Sharing on_cores(double cores, double dispersion) const {
    double threads = 1;
    for (const Rivals& group : rivals) threads += std::ceil(group.ever_busy());
    for (const Rivals& group : companions) threads += group.count;
    if (threads <= cores) return {1, 0};
    BusyThreads in_step_alone(cores);
    for (const auto& [chance, count] : companions) in_step_alone.add(count, chance);
    const double clumping = fitted.core_clumping + fitted.core_burst_clumping * std::min(1.0, dispersion);
    Sharing sharing;
    for (int round = 0; round < most_sharing_rounds; ++round) {
      BusyThreads busy = in_step_alone;
      for (const auto& [pressure, count] : rivals)
        busy.add(count, std::min(1.0, clumping * pressure * sharing.slowdown));
      const double before = std::exchange(sharing.slowdown, busy.slowdown());
      sharing.contention = busy.mean() > 1 ? (sharing.slowdown - 1) / (busy.mean() - 1) : 0;
      if (sharing.slowdown - before < sharing_precision) break;
    }
    return sharing;
  }
};

/// The chance that one copy of an occupant, which has the same source, is busy with the train that `station` is
/// serving.
double chance_in_step(const Station& station, const Occupant& occupant) {
  const Train& ours = station.train;
  const Station& other = *occupant.station;
  if (occupant.owner == station.owner && other.input == station.input) {
    const double companions = ours.records * station.service / station.span - 1;
    return companions > 0 && station.share < 1 ? std::min(1.0, companions * other.share / (1 - station.share)) : 0;
  }
  const double overlap = std::min(ours.start + station.span, occupant.end) - std::max(ours.start, occupant.start);
  if (overlap <= 1e-9 * station.span) return 0;
  const double duty = other.train.records * other.share * other.service / other.span;
  const double has_train = std::min(1.0, other.rate * ours.records / (station.rate * other.train.records));
  const double sharpness = 1 - fitted.exponential_blur * ((station.exponential ? 1 : 0) + (other.exponential ? 1 : 0));
  return std::min(1.0, overlap / station.span * duty * has_train * sharpness);
}

/// How likely a station is to meet another of its source by chance. Stations of one regular source take their turns,
/// and meet so only as far as something upsets the rhythm.
class Rhythm {
 public:
  struct Meeting {
    double rate;  ///< Of the other station.
    double chance;
    double factor;  ///< On the number of rivals, and on the pressure of each.
  };

  Rhythm(const Station& station, const Irregularity& arrivals, double source_load)
      : rate_(station.rate), source_load_(source_load) {
    const double randomness = (arrivals.jitter + (station.exponential ? 1 : 0)) * fitted.randomness_weight;
    upset_ = std::min(1.0, arrivals.dispersion + arrivals.collisions +
                               (randomness > 0 ? randomness * fitted_power(source_load, fitted.randomness_power) : 0));
  }

  Meeting meeting(double other_rate) {
    for (const Meeting& known : known_) {
      if (known.rate == other_rate) return known;
    }
    const auto [slower, faster] = std::minmax(rate_, other_rate);
    const double mismatch = fits(faster, slower) ? 0 : 1 - slower / faster;
    if (mismatch > 0 && crowding_ < 0) crowding_ = fitted_power(std::min(1.0, source_load_), fitted.mismatch_power);
    const double chance = 1 - (1 - upset_) * (1 - mismatch * crowding_);
    return known_.emplace_back(
        Meeting{other_rate, chance, chance > 0 ? fitted_power(chance, fitted.meeting_power) : 0});
  }

 private:
  double rate_;
  double source_load_;
  double upset_ = 0;
  /// Powers are slow, and stations run at few different rates, so each is worked out when first needed.
  double crowding_ = -1;
  boost::container::small_vector<Meeting, 8> known_;
};

/// Those of the station's own source are in step with it, or take turns with it, and so are less often its rivals.
void allow_for_kindred(const Station& station, const Crowd& crowd, const Irregularity& arrivals,
                       std::span<const int> kindred, Competition& competition) {
  double source_load = 0;
  for (const int seat : kindred) source_load += crowd.occupants[seat].load * crowd.occupants[seat].copies;
  Rhythm rhythm(station, arrivals, source_load / crowd.cores);
  for (const int seat : kindred) {
    const Occupant& other = crowd.occupants[seat];
    auto& [pressure, count] = competition.rivals[seat];
    count -= other.station == &station ? 1 : 0;
    if (count <= 0) pressure = 0;
    if (pressure == 0) continue;
    const Rhythm::Meeting meeting = rhythm.meeting(other.rate);
    competition.kindred_load += meeting.chance * count * std::min(other.load, station.utilization());
    if (const double chance = chance_in_step(station, other); chance > 0) {
      if (crowd.cores > 1) competition.companions.push_back({chance, count});
      competition.in_step += count * chance;
      count -= count * chance;
    }
    count *= meeting.factor;
    pressure *= meeting.factor;
  }
}

Competition competition_of(const Station& station, const Crowd& crowd, const Irregularity& arrivals) {
  const double own = station.utilization();
  Competition competition;
  competition.rivals.resize(crowd.occupants.size(), boost::container::default_init);
  boost::container::small_vector<int, 64> kindred(crowd.occupants.size(), boost::container::default_init);
  std::size_t kin = 0;
  double heaviest_load = 0;
  for (int seat = 0; seat < count_of(crowd.occupants); ++seat) {
    const Occupant& other = crowd.occupants[seat];
    heaviest_load = std::max(heaviest_load, other.load);
    // A long service slows its rivals and so meets them more; a short one meets them as they are without it.
    const double rival_length = fitted.rival_length_weight * other.service;
    const double pressure = other.load * (station.service * (1 + other.load) + rival_length * (1 + own)) /
                            ((station.service + rival_length) * (1 + other.load));
    competition.rivals[seat] = {pressure, 1.0 * other.copies};
    kindred[kin] = seat;
    kin += other.source == station.train.source ? 1 : 0;
  }
  allow_for_kindred(station, crowd, arrivals, {kindred.data(), kin}, competition);
  for (const auto& [count, load] : {crowd.strangers, crowd.transfers}) {
    if (count == 0 || load <= 0) continue;
    competition.rivals.push_back({load / count, count});
    heaviest_load = std::max(heaviest_load, load / count);
  }
  competition.heaviest_load = heaviest_load;
  return competition;
}

/// The mean number of services that a record waits for because of chance, not because of its own train.
double services_ahead(const Station& station, const Irregularity& arrivals, double busy, double most_ahead,
                      double kindred_load) {
  const double ahead = busy > saturated ? most_ahead : std::min(busy / (1 - busy), most_ahead);
  const double regular = std::max(0.0, 1 - arrivals.dispersion);
  const double gaps = (arrivals.dispersion + arrivals.jitter * regular) * station.share;
  double variability = gaps + (station.exponential ? 1 : 0);
  if (variability > 0 && gaps < 1) variability *= std::exp(-2 * (1 - gaps) * (1 - gaps) / (3 * ahead * variability));
  const double bursts = fitted.shared_bursts + fitted.shared_train_bursts * (1 - 1 / station.train.records);
  variability += bursts * arrivals.dispersion * station.share * kindred_load / station.utilization();
  return (ahead * variability + busy * arrivals.collisions * regular * station.share) / 2;
}

}  // namespace

Train Train::served(double service, double top_share) const {
  const double span = std::max(service + (records - 1) * gap, records * top_share * service);
  return {source, start + service, records, records > 1 ? (span - service) / (records - 1) : 0};
}

Train Train::scaled(double selectivity) const {
  if (selectivity == 1) return *this;
  const double mean = records * selectivity;
  if (mean <= 1) return {source, start};
  // Trains have ⌊mean⌋ or ⌈mean⌉ records, and a record is likelier to be in a long one.
  const double fraction = mean - std::floor(mean);
  const double length = mean + fraction * (1 - fraction) / mean;
  return {source, start, length, length > records ? gap * (records - 1) / (length - 1) : gap / selectivity};
}

void Irregularity::add(double weight, const Irregularity& other) {
  dispersion += weight * other.dispersion;
  jitter += weight * other.jitter;
  collisions += weight * other.collisions;
  smoothing += weight * other.smoothing;
}

Passage pass_through(const Station& station, const Crowd& crowd, const Irregularity& arrivals, int queue) {
  const double own = station.utilization();
  if (own == 0) return {{station.service}, arrivals};
  const Competition competition = competition_of(station, crowd, arrivals);
  const bool one_core = crowd.cores == 1;
  const auto [slowdown, contention] =
      one_core ? Sharing{competition.slowdown()} : competition.on_cores(crowd.cores, arrivals.dispersion);
  const double service = station.service * slowdown;
  const double sure_service =
      station.service * std::min(std::max(1.0, (1 + competition.in_step) / crowd.cores), slowdown);
  // Equal shares push the queue to the heaviest station, which is left with what the others do not use. A thread can
  // use no more than one core of that.
  double busy_on_leftovers = own / (std::max(0.0, 1 - crowd.utilization) * crowd.cores + own);
  if (!one_core)
    busy_on_leftovers = std::clamp(own * fitted_power(slowdown, fitted.core_queue_power), busy_on_leftovers, 1.0);
  const double weight = own / competition.heaviest_load;
  const double busy =
      std::lerp(std::min(own * slowdown, busy_on_leftovers), busy_on_leftovers, weight * weight * weight);

  // At saturation the source's backlog counts the wait, and only the bounded queue is left to add.
  const double most_ahead = std::max(crowd.utilization, one_core ? 0 : busy) > saturated ? queue : longest_queue;
  const double kindred_load = competition.kindred_load * (one_core ? 1 : fitted.core_bursts * contention);
  const double unsmoothed = service * services_ahead(station, arrivals, busy, most_ahead, kindred_load);
  const double wait = std::max(0.0, unsmoothed - arrivals.smoothing);
  const double train_wait = std::max(0.0, station.train.records * station.share - 1) / 2 * slowdown *
                            std::max(0.0, station.service - station.train.gap / station.share);

  const double exponential = station.exponential ? 1 : 0;
  const double disorder = fitted.sharing_disorder * (1 - sure_service / service);
  const double jitter_kept = arrivals.jitter * (1 - busy * busy);
  const double jitter_made = busy * (fitted.exponential_jitter * (2 - busy) * exponential + disorder);
  Irregularity departures = arrivals;
  departures.jitter = jitter_kept + std::min(1.0, jitter_made) * (1 - jitter_kept);
  departures.smoothing = std::max(0.0, arrivals.smoothing + wait - (exponential + disorder) * (unsmoothed + service));

  const double fixed = station.exponential ? 0 : sure_service;
  const double variance =
      (service - fixed) * (service - fixed) + wait * wait * (2 / busy - 1) + train_wait * train_wait / 3;
  return {{fixed, service - fixed + wait + train_wait, variance}, departures};
}

}  // namespace mscsim
