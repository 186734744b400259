#include "control/concern.hpp"

#include "placement/scales.hpp"

namespace mscsim {
namespace {

/// Where Kingman's formula is cut off: about the length of a full queue.
constexpr double busiest_queue = 0.97;

ExpectedLatency edge_latency(const Books& books, const Input& input, const Replicas& consumers) {
  const Platform& platform = books.platform();
  ExpectedLatency latency;
  for (const Replica& from : books[input.from].replicas) {
    for (const Replica& to : consumers) {
      const double share = from.share * to.share;
      if (from.engine != to.engine) {
        latency.processing += share * (platform.broker.latency + platform.engines[to.engine].latency);
      }
      if (from.node == to.node) continue;
      const Route& route = platform.topology.route(from.site, to.site);
      latency.network += share * (route.latency + input.record_size / route.bandwidth);
    }
  }
  return latency;
}

}  // namespace

Concern::Concern(const Books& books, std::vector<AppId> applications) : apps(sorted_unique(std::move(applications))) {
  Footprint footprint;
  for (const AppId app : apps) {
    const MergedApplication& merged = books.flow()[app];
    operators.insert(operators.end(), merged.operators.begin(), merged.operators.end());
    sinks.insert(sinks.end(), merged.sinks.begin(), merged.sinks.end());
    footprint.latency_sla = std::min(footprint.latency_sla, merged.declared.sla.latency);
  }
  if (apps.size() > 1) operators = sorted_unique(std::move(operators));
  for (const OperatorId id : operators) {
    const MergedOperator& op = books.flow()[id];
    const double load = op.spec->load_at(books[id].rate);
    footprint.load += load;
    footprint.memory += op.spec->memory_at(1);
    footprint.replicas += static_cast<int>(std::clamp(nodes_for(load, books.platform().capacity), 1.0, 1024.0));
    for (const Input& input : op.inputs) footprint.edge_bytes += books.bytes_on(input);
  }
  scales = objective_scales(footprint, books.platform());
}

double input_share(const Books& books, OperatorId consumer, const Input& input) {
  const double rate = books[consumer].rate;
  return rate > 0 ? books.output_rate(input.from) / rate : 1.0 / count_of(books.flow()[consumer].inputs);
}

std::vector<double> visits_to(const Books& books, const std::vector<OperatorId>& operators,
                              const std::vector<OperatorId>& sinks) {
  std::vector<double> visits(operators.size());
  double total = 0;
  for (const OperatorId sink : sinks) total += books[sink].rate;
  for (const OperatorId sink : sinks) {
    visits[position_in(operators, sink)] += total > 0 ? books[sink].rate / total : 1.0 / count_of(sinks);
  }
  for (int i = count_of(operators) - 1; i >= 0; --i) {
    if (visits[i] == 0) continue;
    for (const Input& input : books.flow()[operators[i]].inputs) {
      visits[position_in(operators, input.from)] += visits[i] * input_share(books, operators[i], input);
    }
  }
  return visits;
}

double replica_delay(const Books& books, OperatorId id, double share, double load, int engine, bool poisson) {
  const MergedOperator& op = books.flow()[id];
  const double capacity = books.platform().capacity;
  const double rate = books[id].rate * share;
  const double service = (rate > 0 ? load / rate : op.spec->cost) / capacity;
  const double variability = (poisson ? 0.5 : 0) + (op.spec->service == Service::exponential ? 0.5 : 0);
  const double busy = std::min(load / capacity, busiest_queue);
  const double entry = op.is_source() ? books.platform().engines[engine].latency : 0;
  return entry + service * (1 + variability * busy / (1 - busy));
}

bool has_poisson_source(const Books& books, const std::vector<OperatorId>& operators) {
  return std::ranges::any_of(operators, [&](OperatorId id) {
    return books.flow()[id].is_source() && books.flow()[id].spec->arrivals == Arrivals::poisson;
  });
}

ExpectedLatency booked_latency(const Books& books, const std::vector<OperatorId>& operators,
                               const std::vector<double>& visits) {
  const bool poisson = has_poisson_source(books, operators);
  ExpectedLatency latency;
  for (int i = 0; i < count_of(operators); ++i) {
    if (visits[i] == 0) continue;
    const OperatorId id = operators[i];
    const Booking& booking = books[id];
    for (int r = 0; r < count_of(booking.replicas); ++r) {
      const Replica& replica = booking.replicas[r];
      latency.processing += visits[i] * replica.share *
                            replica_delay(books, id, replica.share, booking.claims[r].load, replica.engine, poisson);
    }
    for (const Input& input : books.flow()[id].inputs) {
      const double share = visits[i] * input_share(books, id, input);
      const ExpectedLatency edge = edge_latency(books, input, booking.replicas);
      latency.processing += share * edge.processing;
      latency.network += share * edge.network;
    }
  }
  return latency;
}

}  // namespace mscsim
