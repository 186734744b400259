#include "control/books.hpp"

#include <queue>

namespace mscsim {

double Booking::load() const {
  double sum = 0;
  for (const Claim& claim : claims) sum += claim.load;
  return sum;
}

Books::Books(const Experiment& experiment, const NodeLayout& layout)
    : experiment_(experiment),
      layout_(layout),
      ledger_(experiment, layout),
      estimator_(cost_estimators().find(experiment.controller.estimator)(experiment.platform, experiment.controller)) {}

Merge Books::add(AppId app, const Application& application, double now, bool share) {
  Merge merge = flow_.add(app, application, share);
  for (const OperatorId id : merge.added) {
    const Operator& spec = *flow_[id].spec;
    Booking& booking = bookings_.emplace(id);
    booking.rate = spec.rate ? spec.rate->rate_at(now) : 0;
    for (const Input& input : flow_[id].inputs) booking.rate += output_rate(input.from);
    booking.site = spec.site.empty() ? none : platform().find_site(spec.site);
    booking.engine = spec.engine.empty() ? none : platform().find_engine(spec.engine);
    booking.parallelism = spec.parallelism;
  }
  sources_.reach(app).clear();
  for (const OperatorId id : flow_[app].operators) {
    if (flow_[id].is_source()) sources_[app].push_back(id);
  }
  return merge;
}

void Books::unbook_private(AppId app) {
  const auto& operators = flow_[app].operators;
  for (auto id = operators.rbegin(); id != operators.rend(); ++id) {
    if (flow_[*id].users.size() == 1) book(*id, {});
  }
}

std::vector<OperatorId> Books::remove(AppId app) {
  unbook_private(app);
  auto removed = flow_.remove(app);
  for (const OperatorId id : removed) bookings_.erase(id);
  return removed;
}

void Books::withdraw(AppId app) {
  unbook_private(app);
  flow_.withdraw(app);
}

void Books::pin(OperatorId id, int site, int engine) {
  bookings_[id].site = site;
  bookings_[id].engine = engine;
}

double Books::output_bytes(OperatorId id) const {
  const auto& consumers = flow_[id].consumers;
  // Only the edges of a static graph differ, and a few of them tell enough.
  const int sampled = std::min(count_of(consumers), 16);
  if (sampled == 0) return output_rate(id) * flow_[id].spec->record_size;
  double bytes = 0;
  for (int i = 0; i < sampled; ++i) bytes += bytes_on(*std::ranges::find(flow_[consumers[i]].inputs, id, &Input::from));
  return bytes / sampled;
}

double Books::memory_of(OperatorId id, const Replica& replica) const {
  return replica_memory(platform(), *flow_[id].spec, replica);
}

double Books::offered_rate(AppId app) const {
  double rate = 0;
  for (const OperatorId source : sources_of(app)) rate += (*this)[source].rate;
  return rate;
}

double Books::broker_load(OperatorId id, const Replica& replica) const {
  if (!platform().broker_costs_work()) return 0;
  double records = 0;
  for (const Input& input : flow_[id].inputs) {
    records += output_rate(input.from) * share_off_engine((*this)[input.from].replicas, replica.engine);
  }
  for (const OperatorId consumer : flow_[id].consumers) {
    records += output_rate(id) * share_off_engine((*this)[consumer].replicas, replica.engine);
  }
  return records * replica.share * platform().broker.cost;
}

double Books::broker_load(OperatorId id) const {
  double load = 0;
  for (const Replica& replica : (*this)[id].replicas) load += broker_load(id, replica);
  return load;
}

void Books::release(OperatorId id) {
  Booking& booking = bookings_[id];
  for (int i = 0; i < count_of(booking.claims); ++i) {
    const Replica& replica = booking.replicas[i];
    ledger_.remove(replica.node, id, booking.claims[i]);
    ledger_.use_engine(ledger_.choice_of(replica.site, replica.engine), -1, -booking.claims[i].memory);
  }
  booking.claims.clear();
}

double Books::load_of(OperatorId id, const Replica& replica) const {
  const Booking& booking = bookings_[id];
  const OperatingPoint point{replica.site, replica.engine, booking.rate, count_of(booking.replicas)};
  return replica.share * estimator_->load(*flow_[id].spec, point) + broker_load(id, replica);
}

void Books::account_load(OperatorId id) {
  Booking& booking = bookings_[id];
  for (int r = 0; r < count_of(booking.replicas); ++r) {
    const double load = load_of(id, booking.replicas[r]);
    ledger_.change_load(booking.replicas[r].node, std::exchange(booking.claims[r].load, load), load);
  }
}

void Books::account(OperatorId id) {
  Booking& booking = bookings_[id];
  for (const Replica& replica : booking.replicas) {
    const Claim claim{load_of(id, replica), memory_of(id, replica)};
    booking.claims.push_back(claim);
    ledger_.add(replica.node, id, claim);
    ledger_.use_engine(ledger_.choice_of(replica.site, replica.engine), 1, claim.memory);
  }
  account_traffic(id);
}

void Books::account_traffic(OperatorId id) {
  Booking& booking = bookings_[id];
  for (const auto& [channel, bytes] : booking.traffic) ledger_.add_traffic(channel, -bytes);
  booking.traffic.clear();
  if (booking.replicas.empty()) return;
  const auto is_local = [&](const Replica& replica) { return replica.site == booking.replicas[0].site; };
  for (const Input& input : flow_[id].inputs) {
    if (std::ranges::all_of(booking.replicas, is_local) && std::ranges::all_of((*this)[input.from].replicas, is_local))
      continue;
    const auto consumers = shares_by_site(booking.replicas);
    for (const auto& [from, sent] : shares_by_site((*this)[input.from].replicas)) {
      for (const auto& [to, taken] : consumers) {
        if (from == to) continue;
        for (const int channel : platform().topology.route(from, to).channels) {
          booking.traffic.emplace_back(channel, bytes_on(input) * sent * taken);
        }
      }
    }
  }
  for (const auto& [channel, bytes] : booking.traffic) ledger_.add_traffic(channel, bytes);
}

void Books::account_neighbours(OperatorId id) {
  for (const OperatorId consumer : flow_[id].consumers) account_traffic(consumer);
  if (!platform().broker_costs_work()) return;
  for (const OperatorId consumer : flow_[id].consumers) account_load(consumer);
  for (const Input& input : flow_[id].inputs) account_load(input.from);
}

void Books::book(OperatorId id, const Replicas& replicas) {
  if (replicas.empty() && bookings_[id].replicas.empty()) return;
  release(id);
  bookings_[id].replicas = replicas;
  account(id);
  account_neighbours(id);
}

void Books::apply(const std::vector<OperatorPlan>& changes) {
  for (const OperatorPlan& change : changes) book(change.id, change.after);
}

void Books::revert(const std::vector<OperatorPlan>& changes) {
  for (const OperatorPlan& change : changes) book(change.id, change.before);
}

std::vector<OperatorId> Books::believe(OperatorId source, double rate) {
  std::vector<OperatorId> reached;
  std::priority_queue<OperatorId, std::vector<OperatorId>, std::greater<>> pending;
  bookings_[source].rate = rate;
  for (pending.push(source); !pending.empty();) {
    const OperatorId id = pending.top();
    pending.pop();
    if (!reached.empty() && reached.back() == id) continue;
    Booking& booking = bookings_[id];
    if (flow_[id].inputs.size() > 1) {
      booking.rate = 0;
      for (const Input& input : flow_[id].inputs) booking.rate += output_rate(input.from);
    }
    account_load(id);
    // An edge between sites is listed even at a rate of 0.
    if (!booking.traffic.empty()) account_traffic(id);
    for (const OperatorId consumer : flow_[id].consumers) {
      bookings_[consumer].rate = output_rate(id);  // Most have no other input.
      pending.push(consumer);
    }
    reached.push_back(id);
  }
  return reached;
}

}  // namespace mscsim
