#include "runtime/fluid/latencies.hpp"

#include <boost/container/flat_map.hpp>

namespace mscsim {
namespace {

/// Beyond this many, the users of a resource count as one anonymous load, so that an event never costs their square.
constexpr int most_known_users = 64;
/// A change of latency that neighbours cause is not passed on downstream until it has grown to this share.
constexpr double negligible_jostle = 0.01;

bool much_the_same(const Irregularity& a, const Irregularity& b, double delay) {
  const double variability =
      std::abs(a.dispersion - b.dispersion) + std::abs(a.jitter - b.jitter) + std::abs(a.collisions - b.collisions);
  return variability <= negligible_jostle && std::abs(a.smoothing - b.smoothing) <= negligible_jostle * delay;
}

double weight_of(const FluidOperator& op, const FluidInput& input) {
  return op.pace.records > 0 ? input.taken / op.pace.records : 1.0 / count_of(op.inputs);
}

}  // namespace

void Latencies::mark(OperatorId id) {
  FluidOperator& op = *operators_[id];
  if (std::exchange(op.latency_stale, true)) return;
  stale_.push(id);
  // In a large run a neighbour is far from the cache, and its turn comes soon.
  for (const void* part : std::initializer_list<const void*>{
           op.stations.data(), op.inputs.data(), &world_.graph[id].consumers, &world_.graph[id].replicas, &op.pace}) {
    __builtin_prefetch(part);
  }
}

void Latencies::mark_users(int resource) {
  const Users& users = users_of(resource);
  for (const Station* station : users.stations) __builtin_prefetch(station);
  for (const OperatorId owner : users.owners) __builtin_prefetch(&operators_[owner]->latency_stale);
  for (const OperatorId owner : users.owners) {
    operators_[owner]->served_at.reset();
    mark(owner);
  }
}

void Latencies::load_changed(int resource) {
  if (resources_.take_queueing_change(resource)) mark_users(resource);
}

void Latencies::disturb_neighbours(OperatorId id) {
  int previous = none;
  for (const Station& station : operators_[id]->stations) {
    if (station.resource == none || std::exchange(previous, station.resource) == station.resource) continue;
    if (solver_.use_count(station.resource) <= most_known_users) mark_users(station.resource);
  }
}

void Latencies::describe(OperatorId id) {
  FluidOperator& op = *operators_[id];
  const RunningOperator& running = world_.graph[id];
  op.stations.clear();
  const Train arriving = op.source ? Train{id} : describe_inputs(id);
  double service = 0;
  double top_share = 0;
  for (int r = 0; r < count_of(running.replicas); ++r) {
    service += running.replicas[r].share * op.service_s[r];
    top_share = std::max(top_share, running.replicas[r].share);
  }
  const Train leaving = arriving.served(service, top_share);
  for (int r = 0; r < count_of(running.replicas); ++r) {
    const Replica& replica = running.replicas[r];
    op.stations.push_back({.resource = op.service_s[r] > 0 ? resources_.of_node(replica.node) : none,
                           .owner = id,
                           .rate = op.pace.records,
                           .share = replica.share,
                           .service = op.service_s[r],
                           .exponential = running.spec->service == Service::exponential,
                           .train = arriving,
                           .span = leaving.end() - arriving.start});
  }
  op.train = leaving.scaled(running.spec->selectivity);
  op.described = true;
  op.served_at.reset();
  mark(id);
}

/// Returns the train from the source of its busiest input, which may come by several inputs.
Train Latencies::describe_inputs(OperatorId id) {
  const FluidOperator& op = *operators_[id];
  boost::container::small_vector<Train, 4> trains;
  for (int index = 0; index < count_of(op.inputs); ++index) trains.push_back(describe_links(id, index));
  Train joined = trains[std::ranges::max_element(op.inputs, {}, &FluidInput::taken) - op.inputs.begin()];
  double end = joined.end();
  double records = 0;
  double trains_a_second = 0;
  for (int index = 0; index < count_of(trains); ++index) {
    if (trains[index].source != joined.source || op.inputs[index].taken == 0) continue;
    joined.start = std::min(joined.start, trains[index].start);
    end = std::max(end, trains[index].end());
    records += op.inputs[index].taken;
    trains_a_second = std::max(trains_a_second, op.inputs[index].taken / trains[index].records);
  }
  if (trains.size() == 1 || records == 0) return joined;
  joined.records = records / trains_a_second;
  joined.gap = (end - joined.start) / std::max(1.0, joined.records - 1);
  return joined;
}

/// Returns the train as it reaches the operator.
Train Latencies::describe_links(OperatorId id, int index) {
  FluidOperator& op = *operators_[id];
  const FluidInput& input = op.inputs[index];
  const Train& sent = operators_[world_.graph[id].inputs[index].from]->train;
  double top_share = 0;
  for (const Crossing& crossing : input.crossings) top_share = std::max(top_share, crossing.share / crossing.streams);
  Train received = sent.served(input.transmission_s, top_share);
  for (const Crossing& crossing : input.crossings) {
    op.stations.push_back({.resource = crossing.resource,
                           .owner = id,
                           .input = index,
                           .rate = input.taken,
                           .share = crossing.share / crossing.streams,
                           .copies = crossing.resource == none ? 1 : crossing.streams,
                           .service = crossing.service_s,
                           .train = sent,
                           .span = received.end() - sent.start});
  }
  received.start = sent.start + input.delay.network;
  return received;
}

void Latencies::refresh(std::vector<AppId>& changed, std::vector<AppId>& jostled) {
  if (stale_.empty()) return;
  for (; !stale_.empty(); stale_.pop()) {
    const OperatorId id = stale_.top();
    if (!operators_[id] || !std::exchange(operators_[id]->latency_stale, false)) continue;
    FluidOperator& op = *operators_[id];
    const bool described = std::exchange(op.described, false);
    refresh(id);
    const double delay = op.latency.mean_delay().mean();
    if (!described && std::abs(delay - op.delay_passed_on) <= negligible_jostle * delay) continue;
    op.delay_passed_on = delay;
    for (const OperatorId consumer : world_.graph[id].consumers) mark(consumer);
    std::ranges::copy(op.sink_of, std::back_inserter(described ? changed : jostled));
  }
}

void Latencies::refresh(OperatorId id) {
  FluidOperator& op = *operators_[id];
  Irregularity arrivals;
  if (op.source) {
    arrivals.dispersion = world_.graph[id].spec->arrivals == Arrivals::poisson ? 1 : 0;
    op.latency = LatencyMix(op.wait.mean);
  } else {
    arrivals = receive(id);
  }
  if (!op.served_at || !much_the_same(*op.served_at, arrivals, op.own_delay.mean())) serve(id, arrivals);
  op.latency.lengthen(op.own_delay);
}

void Latencies::serve(OperatorId id, const Irregularity& arrivals) {
  FluidOperator& op = *operators_[id];
  const RunningOperator& running = world_.graph[id];
  DelayBlend delays;
  Irregularity departures;
  const int first = count_of(op.stations) - count_of(running.replicas);
  for (int r = 0; r < count_of(running.replicas); ++r) {
    const Replica& replica = running.replicas[r];
    Passage passage = pass(op.stations[first + r], arrivals);
    if (op.source) passage.delay.fixed += world_.experiment.platform.engines[replica.engine].latency;
    delays.add(replica.share, passage.delay);
    departures.add(replica.share, passage.departures);
  }
  op.own_delay = delays.result();
  op.served_at = arrivals;
  // Selectivity carries its remainder, so a filter makes a stream more regular.
  const double selectivity = running.spec->selectivity;
  op.irregularity = {departures.dispersion * selectivity, departures.jitter * std::min(1.0, selectivity),
                     departures.collisions * std::min(1.0, selectivity), departures.smoothing};
}

/// Sets an operator's latency to that of its inputs, and returns how unevenly they come together.
Irregularity Latencies::receive(OperatorId id) {
  FluidOperator& op = *operators_[id];
  struct FromSource {
    double weight = 0;
    double deviation = 0;  ///< Those of one source add up, and the variances of different ones do.
  };
  boost::container::flat_map<OperatorId, FromSource, std::less<>,
                             boost::container::small_vector<std::pair<OperatorId, FromSource>, 4>>
      sources;
  Irregularity together;
  op.latency = {};
  for (int index = 0; index < count_of(op.inputs); ++index) {
    const FluidInput& input = op.inputs[index];
    const FluidOperator& producer = *operators_[world_.graph[id].inputs[index].from];
    const double weight = weight_of(op, input);
    const auto [delay, arrivals] = cross(id, index);
    if (input.topic_wait) {
      LatencyMix lagged = producer.latency;
      lagged.set_wait(*input.topic_wait);
      op.latency.absorb(lagged, weight, delay, world_.agenda.now());
    } else {
      op.latency.absorb(producer.latency, weight, delay, world_.agenda.now());
    }
    together.add(weight, {0, arrivals.jitter, weight * arrivals.collisions, weight * arrivals.smoothing});
    sources[producer.train.source].weight += weight;
    sources[producer.train.source].deviation += std::sqrt(weight * arrivals.dispersion);
  }
  for (const auto& [source, from] : sources) {
    together.dispersion += from.deviation * from.deviation;
    if (sources.size() > 1) together.collisions += from.weight * (1 - from.weight);
  }
  return together;
}

/// A record takes all the links of its path at once, so only the slowest of them counts.
Passage Latencies::cross(OperatorId id, int index) {
  const FluidOperator& op = *operators_[id];
  const FluidInput& input = op.inputs[index];
  const Irregularity& sent = operators_[world_.graph[id].inputs[index].from]->irregularity;
  if (input.crossings.empty()) return {input.delay, sent};
  boost::container::small_vector<std::pair<Passage, double>, 4> links;
  const Station* station =
      &op.stations[std::ranges::lower_bound(op.stations, index, {},
                                            [](const Station& s) { return s.input == none ? INT32_MAX : s.input; }) -
                   op.stations.begin()];
  for (const Crossing& crossing : input.crossings) links.emplace_back(pass(*station++, sent), crossing.share);
  std::ranges::stable_sort(links, std::greater<>(), [](const auto& link) { return link.first.delay.mean(); });

  Passage passage{input.delay, {}};
  DelayBlend extra;
  double left = input.crossing_share;
  for (const auto& [link, share] : links) {
    const double weight = std::min(share, left);
    const double beyond = link.delay.mean() - input.transmission_s / input.crossing_share;
    if (weight <= 0 || beyond <= 1e-9 * link.delay.mean()) break;
    const double random = std::min(beyond, link.delay.random);
    extra.add(weight, {beyond - random, random, link.delay.variance, beyond});
    passage.departures.add(weight, link.departures);
    left -= weight;
  }
  const double unhindered = 1 - (input.crossing_share - left);
  extra.add(unhindered < 1e-9 ? 0 : unhindered, {});
  passage.delay += extra.result();
  passage.departures.add(unhindered, sent);
  return passage;
}

Passage Latencies::pass(const Station& station, const Irregularity& arrivals) {
  const int queue = world_.experiment.records.queue;
  const Station* const alone = &station;
  if (station.resource == none || station.utilization() == 0) {
    return pass_through(station, {{&alone, 1}, 0, station.utilization()}, arrivals, queue);
  }
  const double utilization = resources_.utilization(station.resource);
  if (const int count = solver_.use_count(station.resource); count > most_known_users) {
    return pass_through(station, {{&alone, 1}, count - 1, utilization}, arrivals, queue);
  }
  const Users& users = users_of(station.resource);
  return pass_through(station, {users.stations, users.others, utilization}, arrivals, queue);
}

const Latencies::Users& Latencies::users_of(int resource) {
  if (resource >= count_of(users_)) users_.resize(resource + 1);
  Users& users = users_[resource];
  if (std::exchange(users.version, solver_.version(resource)) == solver_.version(resource)) return users;
  users.owners.clear();
  users.stations.clear();
  std::vector<int> owners = solver_.owners(resource);
  users.others = static_cast<int>(std::erase(owners, none));
  std::ranges::sort(owners);
  owners.erase(std::unique(owners.begin(), owners.end()), owners.end());
  for (const int owner : owners) {
    users.owners.push_back(OperatorId{owner});
    for (const Station& station : operators_[OperatorId{owner}]->stations) {
      if (station.resource == resource) users.stations.push_back(&station);
    }
  }
  return users;
}

}  // namespace mscsim
