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
        const double saturated_count = pressure * slowdown >= 1 ? count : 0;
        always_busy += saturated_count;
        slope += pressure * (count - saturated_count);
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

/// How likely a station is to meet another of its source by chance. Stations of one regular source take their turns,
/// and meet so only as far as something upsets the rhythm.
class Rhythm {
 public:
  struct Meeting {
    double mismatch;  ///< The share by which the slower one's rate is below the faster one's.
    double chance;
    double factor;  ///< On the number of rivals, and on the pressure of each.
  };

  Rhythm(const Station& station, const Irregularity& arrivals, double source_load)
      : rate_(station.rate), source_load_(source_load) {
    const double randomness = (arrivals.jitter + (station.exponential ? 1 : 0)) * randomness_weight;
    upset_ = std::min(1.0, arrivals.dispersion + arrivals.collisions +
                               (randomness > 0 ? randomness * std::pow(source_load, randomness_power) : 0));
  }

  Meeting meeting(const Station& other) {
    const auto [slower, faster] = std::minmax(rate_, other.rate);
    const double mismatch = fits(faster, slower) ? 0 : 1 - slower / faster;
    if (const auto known = std::ranges::find(known_, mismatch, &Meeting::mismatch); known != known_.end())
      return *known;
    if (mismatch > 0 && crowding_ < 0) crowding_ = std::pow(std::min(1.0, source_load_), mismatch_power);
    const double chance = 1 - (1 - upset_) * (1 - mismatch * crowding_);
    return known_.emplace_back(Meeting{mismatch, chance, chance > 0 ? std::pow(chance, meeting_power) : 0});
  }

 private:
  double rate_;
  double source_load_;
  double upset_ = 0;
  /// Powers are slow, and stations run at few different rates, so each is worked out when first needed.
  double crowding_ = -1;
  boost::container::small_vector<Meeting, 8> known_;
};

Competition competition_of(const Station& station, const Crowd& crowd, const Irregularity& arrivals) {
  const double own = station.utilization();
  double known = 0;
  double source_load = 0;
  for (const Occupant& other : crowd.occupants) {
    known += other.load * other.copies;
    source_load += other.source == station.train.source ? other.load * other.copies : 0;
  }
  Rhythm rhythm(station, arrivals, source_load);
  Competition competition;
  for (const Occupant& other : crowd.occupants) {
    double count = other.copies - (other.station == &station ? 1 : 0);
    competition.heaviest_load = std::max(competition.heaviest_load, other.load);
    if (count == 0 || other.load == 0) continue;
    // A long service slows its rivals and so meets them more; a short one meets them as they are without it.
    const double rival_length = rival_length_weight * other.service;
    double pressure = other.load * (station.service * (1 + other.load) + rival_length * (1 + own)) /
                      ((station.service + rival_length) * (1 + other.load));
    if (other.source == station.train.source) {
      const Rhythm::Meeting meeting = rhythm.meeting(*other.station);
      const double in_step = count * chance_in_step(station, *other.station);
      competition.kindred_load += meeting.chance * count * std::min(other.load, own);
      competition.in_step += in_step;
      count = (count - in_step) * meeting.factor;
      pressure *= meeting.factor;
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
