#include "runtime/fluid/queueing.hpp"

#include <utility>

#include "model/numeric.hpp"

namespace mscsim {
namespace {

/// Close to saturation a queue takes longer to reach its steady state than rates stay the same.
constexpr double longest_queue = 1000;
constexpr double saturated = 1 - 1e-6;

// Fitted to the records fidelity, on other seeds of validation/random_experiments.py than those that test it.
/// How much longer than a rival's a service must be to count as long.
constexpr double rival_length_weight = 3;
/// How late load upsets the rhythm of one source's stations, if their rates differ or their services are random.
constexpr double mismatch_power = 1.75;
constexpr double randomness_power = 2.4;
constexpr double randomness_weight = 0.5;
/// An upset rhythm makes stations meet more often, and more of them meet, each by this power of it.
constexpr double meeting_power = 0.36;
/// The overlap with a station in step that is lost for each exponential service.
constexpr double exponential_blur = 0.22;
/// A source's bursts hit all its stations at once, and more so in trains.
constexpr double shared_bursts = 0.46;
constexpr double shared_train_bursts = 0.15;
constexpr double exponential_jitter = 0.3;
/// How much a random slowdown acts like an exponential service.
constexpr double sharing_disorder = 0.24;

/// Stations that are each busy, while this one is, with a chance of `pressure` times its slowdown.
struct Rivals {
  double pressure;
  double count;
};

/// What a station meets on its resource.
struct Competition {
  double in_step = 0;  ///< Stations that are busy with the same record of the source.
  boost::container::small_vector<Rivals, 32> rivals;
  double heaviest_load = 0;
  double kindred_load = 0;  ///< Of those that have the same source, each counted up to the station's own.

  /// The mean number of stations that share the resource while it is busy, itself included.
  [[nodiscard]] double slowdown() const {
    double slowdown = 1 + in_step;
    for (const Rivals& group : rivals) slowdown += group.count;
    // Newton's method from above on a concave, piecewise linear function: it ends when no rival changes its piece.
    while (true) {
      double always_busy = 1 + in_step;
      double slope = 0;
      for (const auto& [pressure, count] : rivals) {
        if (pressure * slowdown >= 1) {
          always_busy += count;
        } else {
          slope += pressure * count;
        }
      }
      if (slope >= 1 || always_busy / (1 - slope) >= slowdown) return slowdown;
      slowdown = always_busy / (1 - slope);
    }
  }
};

bool same_step(const Station& a, const Station& b) { return a.owner == b.owner && a.input == b.input; }

/// The chance that one copy of `other`, which has the same source, is busy with the train that `station` is serving.
double chance_in_step(const Station& station, const Station& other) {
  const Train& ours = station.train;
  const Train& theirs = other.train;
  if (same_step(station, other)) {
    const double companions = ours.records * station.service / station.span - 1;
    return companions > 0 && station.share < 1 ? std::min(1.0, companions * other.share / (1 - station.share)) : 0;
  }
  const double overlap =
      std::min(ours.start + station.span, theirs.start + other.span) - std::max(ours.start, theirs.start);
  if (overlap <= 1e-9 * station.span) return 0;
  const double duty = theirs.records * other.share * other.service / other.span;
  const double has_train = std::min(1.0, other.rate * ours.records / (station.rate * theirs.records));
  const double sharpness = 1 - exponential_blur * ((station.exponential ? 1 : 0) + (other.exponential ? 1 : 0));
  return std::min(1.0, overlap / station.span * duty * has_train * sharpness);
}

Competition competition_of(const Station& station, const Crowd& crowd, const Irregularity& arrivals) {
  const double own = station.utilization();
  double known = 0;
  double source_load = 0;
  for (const Station* other : crowd.stations) {
    known += other->utilization() * other->copies;
    if (other->train.source == station.train.source) source_load += other->utilization() * other->copies;
  }
  // Stations of one regular source take their turns, and meet by chance only as far as something upsets the rhythm.
  const double randomness = (arrivals.jitter + (station.exponential ? 1 : 0)) * randomness_weight;
  const double upset = std::min(1.0, arrivals.dispersion + arrivals.collisions +
                                         (randomness > 0 ? randomness * std::pow(source_load, randomness_power) : 0));
  const double crowding = std::pow(std::min(1.0, source_load), mismatch_power);

  Competition competition;
  // Most rivals repeat the one before, and a power is slow.
  double last_chance = 0;
  double meeting = 0;
  for (const Station* other : crowd.stations) {
    double count = other->copies - (other == &station ? 1 : 0);
    const double load = other->utilization();
    competition.heaviest_load = std::max(competition.heaviest_load, load);
    if (count == 0 || load == 0) continue;
    // A long service slows its rivals and so meets them more; a short one meets them as they are without it.
    const double long_share = station.service / (station.service + rival_length_weight * other->service);
    double pressure = load * (long_share + (1 - long_share) * (1 + own) / (1 + load));
    if (other->train.source == station.train.source) {
      const auto [slower, faster] = std::minmax(station.rate, other->rate);
      const double mismatch = fits(faster, slower) ? 0 : 1 - slower / faster;
      const double by_chance = 1 - (1 - upset) * (1 - mismatch * crowding);
      const double in_step = count * chance_in_step(station, *other);
      competition.kindred_load += by_chance * count * std::min(load, own);
      competition.in_step += in_step;
      if (std::exchange(last_chance, by_chance) != by_chance) meeting = std::pow(by_chance, meeting_power);
      count = (count - in_step) * meeting;
      pressure *= meeting;
    }
    if (pressure > 0) competition.rivals.push_back({pressure, count});
  }
  if (crowd.others > 0 && crowd.utilization > known) {
    competition.rivals.push_back({(crowd.utilization - known) / crowd.others, static_cast<double>(crowd.others)});
    competition.heaviest_load = std::max(competition.heaviest_load, competition.rivals.back().pressure);
  }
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
  const double bursts = shared_bursts + shared_train_bursts * (1 - 1 / station.train.records);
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
  const double slowdown = competition.slowdown();
  const double service = station.service * slowdown;
  const double sure_service = station.service * (1 + competition.in_step);
  // Equal shares push the queue to the heaviest station, which is left with what the others do not use.
  const double busy_on_leftovers = own / (std::max(0.0, 1 - crowd.utilization) + own);
  const double weight = own / competition.heaviest_load;
  const double busy =
      std::lerp(std::min(own * slowdown, busy_on_leftovers), busy_on_leftovers, weight * weight * weight);

  // At saturation the source's backlog counts the wait, and only the bounded queue is left to add.
  const double most_ahead = crowd.utilization > saturated ? queue : longest_queue;
  const double unsmoothed = service * services_ahead(station, arrivals, busy, most_ahead, competition.kindred_load);
  const double wait = std::max(0.0, unsmoothed - arrivals.smoothing);
  const double train_wait = std::max(0.0, station.train.records * station.share - 1) / 2 * slowdown *
                            std::max(0.0, station.service - station.train.gap / station.share);

  const double exponential = station.exponential ? 1 : 0;
  const double disorder = sharing_disorder * (1 - sure_service / service);
  const double jitter_kept = arrivals.jitter * (1 - busy * busy);
  const double jitter_made = busy * (exponential_jitter * (2 - busy) * exponential + disorder);
  Irregularity departures = arrivals;
  departures.jitter = jitter_kept + std::min(1.0, jitter_made) * (1 - jitter_kept);
  departures.smoothing = std::max(0.0, arrivals.smoothing + wait - (exponential + disorder) * (unsmoothed + service));

  const double fixed = station.exponential ? 0 : sure_service;
  const double variance =
      (service - fixed) * (service - fixed) + wait * wait * (2 / busy - 1) + train_wait * train_wait / 3;
  return {{fixed, service - fixed + wait + train_wait, variance}, departures};
}

}  // namespace mscsim
