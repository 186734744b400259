#include "runtime/monitor.hpp"

#include <set>

#include "model/prefetch.hpp"

namespace mscsim {

Monitor::Monitor(const World& world, DataPlane& plane)
    : world_(world),
      plane_(plane),
      period_(world.experiment.controller.monitor.period),
      window_periods_(
          static_cast<int>(std::clamp(nodes_for(world.experiment.controller.monitor.window, period_), 1.0, 1e6))),
      noise_(std::hypot(world.experiment.controller.monitor.noise, world.experiment.truth.noise)),
      random_(world.experiment.seed, "monitor") {}

void Monitor::watch(AppId app) {
  Watch& watch = *(watches_.reach(app) = std::make_unique<Watch>());
  watch.operators = world_.graph[app].operators;
  for (const OperatorId id : watch.operators) {
    const Operator& spec = *world_.graph[id].steady;
    watch.declared.push_back({spec.selectivity * spec.record_size, spec.state});
    standings_.reach(id).speed = world_.graph[id].speed();
  }
  read(app, watch.readings.emplace_back());
  disturb(app);
}

void Monitor::forget(AppId app) { watches_[app].reset(); }

void Monitor::disturb(AppId app) {
  watches_[app]->periods_left = window_periods_ + 1;
  active_.insert(app);
}

std::vector<OperatorId> Monitor::held_up_by(OperatorId id) const {
  std::vector<OperatorId> held{id};
  for (std::set<OperatorId> pending{id}; !pending.empty();) {
    const OperatorId next = pending.extract(std::prev(pending.end())).value();
    if (next != id && world_.graph[next].is_source()) held.push_back(next);
    for (const Input& input : world_.graph[next].inputs) {
      if (!world_.graph.buffered(next, input)) pending.insert(input.from);
    }
  }
  return held;
}

void Monitor::note_pause(OperatorId id, bool paused) {
  if (paused) held_up_[id] = held_up_by(id);
  for (const OperatorId held : held_up_[id]) {
    standings_[held].pauses += paused ? 1 : -1;
    standings_[held].ended = world_.agenda.now();
  }
  standings_[id].speed = world_.graph[id].speed();
  if (!paused) held_up_.erase(id);
  for (const AppId app : world_.graph[id].users) disturb(app);
}

const AppSample* Monitor::latest(AppId app) const {
  return watches_.holds(app) && watches_[app] && !watches_[app]->latest.operators.empty() ? &watches_[app]->latest
                                                                                          : nullptr;
}

/// Each step follows the pointers that the one before has fetched, and so works one application nearer.
void Monitor::expect(std::span<const AppId> next) const {
  if (next.size() > 2) prefetch(watches_[next[2]].get());
  if (next.size() > 1) {
    const Watch& watch = *watches_[next[1]];
    prefetch(watch.operators.data());
    prefetch(watch.declared.data(), watch.declared.size());
    prefetch(&watch.readings.front());
    prefetch(&watch.readings.back());
    prefetch(watch.latest.operators.data(), watch.latest.operators.size());
  }
  if (next.empty()) return;
  const Watch& watch = *watches_[next[0]];
  for (const Reading* end : {&watch.readings.front(), &watch.readings.back()}) {
    prefetch(end->operators.data(), end->operators.size());
  }
  for (const OperatorId id : watch.operators) prefetch(&standings_[id]);
  plane_.expect(next[0], watch.operators);
}

void Monitor::read(AppId app, Reading& reading) const {
  reading.time = world_.agenda.now();
  reading.app = plane_.counters(app);
  reading.operators.clear();
  reading.operators.reserve(watches_[app]->operators.size());
  for (const OperatorId id : watches_[app]->operators) reading.operators.push_back(plane_.counters(id));
}

/// The readings that were skipped follow from the last ones, since the counters grew at a constant pace. Latency
/// may have drifted meanwhile, so it is spread evenly over all the records since.
void Monitor::bridge_gap(Watch& watch, const AppCounters& now) const {
  const double skipped = world_.agenda.now() - period_ - watch.readings.back().time;
  if (skipped < period_ / 2 || watch.readings.size() == 1) return;
  const Reading first = watch.readings.front();
  const Reading last = watch.readings.back();
  const double windows = skipped / (last.time - first.time);
  for (Reading& reading : watch.readings) {
    reading.time += skipped;
    for (const auto field : {&AppCounters::offered, &AppCounters::admitted, &AppCounters::sink_records}) {
      reading.app.*field += windows * (last.app.*field - first.app.*field);
    }
    const double records = now.sink_records - last.app.sink_records;
    const double share = records > 0 ? (reading.app.sink_records - last.app.sink_records) / records : 0;
    for (const auto field : {&AppCounters::latency, &AppCounters::network_latency}) {
      reading.app.*field = std::lerp(last.app.*field, now.*field, share);
    }
    // Nothing waited during the gap, so any waiting belongs to this window.
    reading.app.latency -= share * (now.waiting_latency - last.app.waiting_latency);
    reading.app.waiting_latency = last.app.waiting_latency;
    for (int op = 0; op < count_of(reading.operators); ++op) {
      for (const auto field : {&OperatorCounters::offered, &OperatorCounters::processed, &OperatorCounters::work,
                               &OperatorCounters::topic_in}) {
        reading.operators[op].*field += windows * (last.operators[op].*field - first.operators[op].*field);
      }
    }
  }
}

double Monitor::measured(double value) {
  return std::max(0.0, noise_ == 0 ? value : value * random_.normal(1, noise_));
}

void Monitor::compare(AppId app, Watch& watch) {
  const Reading& first = watch.readings.front();
  const Reading& last = watch.readings.back();
  const double seconds = last.time - first.time;
  const auto grown = [&](double AppCounters::*field) { return last.app.*field - first.app.*field; };
  AppSample& sample = watch.latest;
  sample = {.app = app, .from = first.time, .to = last.time, .operators = std::move(sample.operators)};
  sample.operators.clear();
  sample.operators.reserve(watch.operators.size());
  sample.offered_rate = measured(grown(&AppCounters::offered) / seconds);
  sample.admitted_rate = measured(grown(&AppCounters::admitted) / seconds);
  if (const double records = grown(&AppCounters::sink_records); records > 1e-9 * last.app.sink_records) {
    const double scale = measured(1) / records;
    sample.sink_rate = measured(records / seconds);
    sample.latency = grown(&AppCounters::latency) * scale;
    sample.network_latency = grown(&AppCounters::network_latency) * scale;
    sample.waiting_latency = grown(&AppCounters::waiting_latency) * scale;
  }
  sample.backlog = measured(last.app.backlog + last.app.buffered);
  sample.oldest_waiting = measured(last.app.oldest_waiting);
  sample.shortfall = sample.offered_rate > 0 ? 1 - sample.admitted_rate / sample.offered_rate : 0;
  for (int index = 0; index < count_of(last.operators); ++index) {
    const OperatorId id = watch.operators[index];
    const auto [output_bytes, state] = watch.declared[index];
    const Standing& standing = standings_[id];
    const OperatorCounters& before = first.operators[index];
    const OperatorCounters& after = last.operators[index];
    OperatorSample& seen = sample.operators.emplace_back(id);
    seen.offered_rate = measured((after.offered - before.offered) / seconds);
    seen.input_rate = measured((after.processed - before.processed) / seconds);
    seen.output_bytes = seen.input_rate * output_bytes;
    seen.load = measured((after.work - before.work) / seconds);
    seen.utilization = seen.load / standing.speed;
    seen.backlog = measured(after.backlog);
    seen.state = state;
    seen.steady = standing.pauses == 0 && standing.ended <= first.time + 1e-9;
    const double written = after.topic_in - before.topic_in;
    const double lag_growth = written > 0 ? (after.backlog - before.backlog) / written : 0;
    if (lag_growth != 0 && (lag_growth > sample.shortfall || std::abs(sample.shortfall) < 1e-9)) {
      sample.shortfall = lag_growth;
    }
  }
  if (std::abs(sample.shortfall) < 1e-9) sample.shortfall = 0;
}

std::vector<AppSample> Monitor::sample() {
  for (const AppId app : plane_.take_unsteady()) disturb(app);
  std::vector<AppSample> samples;
  std::vector<AppId> active = active_.take();
  std::erase_if(active, [&](AppId app) { return !watches_[app]; });
  samples.reserve(active.size());
  for (int position = 0; position < count_of(active); ++position) {
    expect(std::span(active).subspan(position + 1));
    const AppId app = active[position];
    Watch& watch = *watches_[app];
    // A sliver of a period, just after a start, says nothing.
    if (world_.agenda.now() - watch.readings.back().time < period_ / 100) {
      active_.insert(app);
      continue;
    }
    if (noise_ > 0 || --watch.periods_left > 0) active_.insert(app);
    read(app, spare_);
    bridge_gap(watch, spare_.app);
    watch.readings.push_back(std::exchange(spare_, {}));
    if (count_of(watch.readings) > window_periods_ + 1) {
      spare_ = std::move(watch.readings.front());
      watch.readings.erase(watch.readings.begin());
    }
    compare(app, watch);
    samples.push_back(watch.latest);
  }
  return samples;
}

}  // namespace mscsim
