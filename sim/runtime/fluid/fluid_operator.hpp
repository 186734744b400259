#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/agenda.hpp"
#include "runtime/fluid/latency_mix.hpp"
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

struct FluidInput {
  std::unique_ptr<LogReader> topic;
  Tap tap;
  /// For each record:
  double network_bytes = 0;
  double wan_bytes = 0;
  double money = 0;
  Delay delay;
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
  LatencyMix latency;      ///< Of the records that it has processed.
  double variability = 0;  ///< Of the gaps between those that it sends on.
  bool queues = false;     ///< Its latency depends on the load of its nodes.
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
