#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/agenda.hpp"
#include "runtime/fluid/queueing.hpp"
#include "runtime/fluid/record_log.hpp"

namespace mscsim {

/// A source's backlog or a broker topic, and the stream that reads it.
struct LogReader {
  LogReader(double now, double retention, int stream) : log(now, retention), stream(stream) {}

  RecordLog log;
  int stream;
  std::map<AppId, double> starts;  ///< The position from which the records are each application's.
  bool catching_up = false;
  double overshot_at = -infinity;  ///< When catching up last proved faster than the inflow of an empty log.
  Appointment next_change;
};

/// A rate that is tied to a stream's.
struct Tap {
  int stream = none;
  double gain = 0;
  bool operator==(const Tap&) const = default;
};

/// The streams of an edge that cross one link.
struct Crossing {
  int resource = none;  ///< `none` if the link gives each stream its whole bandwidth.
  int streams = 0;
  double share = 0;      ///< Of the edge's records.
  double service_s = 0;  ///< For one record, alone on the link.
};

struct FluidInput {
  std::unique_ptr<LogReader> topic;
  Tap tap;
  /// For each record:
  double network_bytes = 0;
  double wan_bytes = 0;
  double money = 0;
  Delay delay;                ///< On idle links,
  double transmission_s = 0;  ///< and the part of it spent on the wire.
  double crossing_share = 0;  ///< Of its records, those that take any link.
  std::vector<Crossing> crossings;
  /// Derived from the solved rates:
  double taken = 0;
  std::optional<Line> topic_wait;  ///< While its topic lags.
};

/// What accrues at a constant pace between two changes.
struct Throughput {
  double records = 0;
  double work = 0;
  double network_bytes = 0;
  double wan_bytes = 0;
  double money = 0;

  void accrue(const Throughput& pace, double seconds) {
    records += pace.records * seconds;
    work += pace.work * seconds;
    network_bytes += pace.network_bytes * seconds;
    wan_bytes += pace.wan_bytes * seconds;
    money += pace.money * seconds;
  }
};

/// A running operator as a fluid.
struct FluidOperator {
  // Set by the wiring.
  std::unique_ptr<LogReader> source;
  std::vector<FluidInput> inputs;
  Tap tap;              ///< Its input rate.
  int junction = none;  ///< Its own stream, if several meet here.
  std::vector<int> uses;
  std::vector<double>
      writing_costs;  ///< By replica: work spent on brokers downstream, for each record that the operator takes.

  // Derived from the solved rates.
  double since = 0;
  Throughput pace;
  Throughput done;
  Ages wait;                              ///< As backlog and lag, of the records that it takes.
  std::vector<double> service_s;          ///< By replica, with the node to itself.
  std::vector<Station> stations;          ///< Each input's crossings in turn, then the replicas.
  Train train;                            ///< Of the records that it sends on,
  Irregularity irregularity;              ///< and how unevenly they go.
  LatencyMix latency;                     ///< Of the records that it has processed.
  double delay_passed_on = 0;             ///< Its mean, when its consumers last heard of it.
  bool described = false;                 ///< Its own rates have changed since then.
  Delay own_delay;                        ///< In its replicas,
  std::optional<Irregularity> served_at;  ///< for these arrivals; absent once its load or its neighbours change.
  bool latency_stale = false;
  bool stale = false;
  std::vector<AppId> sink_of;
  Gauge rate_gauge;
  Gauge load_gauge;

  [[nodiscard]] Throughput done_by(double now) const {
    Throughput total = done;
    total.accrue(pace, now - since);
    return total;
  }
};

using FluidOperators = Table<OperatorId, std::unique_ptr<FluidOperator>>;

}  // namespace mscsim
