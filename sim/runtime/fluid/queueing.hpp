#pragma once

#include <span>

#include "model/ids.hpp"
#include "runtime/fluid/latency_mix.hpp"

namespace mscsim {

/// When the records that stem from one record of a source pass a point, if nothing else is running.
struct Train {
  OperatorId source{};
  double start = 0;    ///< Seconds after the source was offered it.
  double records = 1;  ///< In the train of an average record.
  double gap = 0;

  [[nodiscard]] double end() const { return start + (records - 1) * gap; }
  /// Behind servers that take `service` a record, of which the busiest gets `top_share` of the records.
  [[nodiscard]] Train served(double service, double top_share) const;
  [[nodiscard]] Train scaled(double selectivity) const;
};

/// How unevenly records come. All are 0 for a regular stream.
struct Irregularity {
  double dispersion = 0;  ///< Variance over mean of the count in a long time: 1 if Poisson. No server changes it.
  double jitter = 0;      ///< Squared coefficient of variation that random services have given the gaps.
  double collisions = 0;  ///< The chance that two records are from sources that do not keep step.
  double smoothing = 0;   ///< Seconds waited at constant servers upstream, which a quicker server does not add again.

  void add(double weight, const Irregularity& other);
};

/// A replica on its node, or the streams of an edge on one link.
struct Station {
  int resource = none;  ///< `none` if it shares nothing.
  OperatorId owner{};
  int input = none;  ///< The edge, for a link.
  int seat = none;   ///< Its position in the resource's crowd.
  double rate = 0;   ///< Of the whole operator or edge.
  double share = 1;  ///< Of that, for each copy.
  int copies = 1;
  double service = 0;  ///< Seconds that a record takes with the resource to itself.
  bool exponential = false;
  Train train;      ///< As it arrives at the operator or edge,
  double span = 0;  ///< and the seconds until it has left.
  /// The congestion of its resource up to which sharing that adds nothing to speak of. See `Crowds::congestion`.
  double tolerance = 0;

  [[nodiscard]] double utilization() const { return rate * share * service; }
};

/// What every other user of its resource needs to know of a station. Only those in step with it look further.
struct Occupant {
  explicit Occupant(const Station& station)
      : station(&station),
        owner(station.owner),
        source(station.train.source),
        copies(station.copies),
        tolerance(static_cast<float>(station.tolerance)),
        load(station.utilization()),
        service(station.service),
        rate(station.rate),
        start(station.train.start),
        end(start + station.span) {}

  const Station* station;
  OperatorId owner;
  OperatorId source;
  int copies;
  float tolerance;
  double load;  ///< Of each copy.
  double service;
  double rate;
  double start;  ///< When it is busy with a train.
  double end;
};

/// All that uses a resource.
struct Crowd {
  /// Users that are not known one by one, and so are taken to have equal parts of a load.
  struct Group {
    double count = 0;
    double load = 0;
  };
  std::span<const Occupant> occupants;  ///< Those that are known, the one that is passed included.
  double utilization = 0;
  double cores = 1;  ///< The stations that it can serve at full speed. A station's load is a share of one of them.
  Group strangers;   ///< The other stations.
  Group transfers;   ///< With replays, and whatever else takes all that it can get.
};

struct Passage {
  Delay delay;
  Irregularity departures;
};

/// Service, slowed by the stations that are busy at the same time, and then queueing, by Kingman's formula with the
/// correction of Krämer and Langenbach-Belz. Exact in the mean for M/M/1, M/D/1 and tandems of either, and for a
/// regular chain with constant service that has its nodes to itself. docs/validation.md gives its error elsewhere.
Passage pass_through(const Station& station, const Crowd& crowd, const Irregularity& arrivals, int queue);

}  // namespace mscsim
