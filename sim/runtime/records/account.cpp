#include "runtime/records/account.hpp"

#include <algorithm>

namespace mscsim::records {
namespace {

/// An SLA limits the mean latency or a percentile, and one audit period's records are too few to show it.
constexpr int pooled_periods = 10;
/// A period's mean of this many times the limit, or a wait of this long, is not put down to chance.
constexpr double telling_excess = 4;
constexpr double telling_wait_s = 1;

}  // namespace

Account::Account(const Context& context, const MergedApplication& application, const Stages& stages)
    : experiment_(context.world.experiment),
      application_(application),
      started_(context.world.agenda.now()),
      audited_(started_) {
  const auto note_peak = [this](double now) { backlog_peak_ = std::max(backlog_peak_, intakes(now).backlog); };
  for (const OperatorId id : application.operators) {
    const Stage* stage = stages_.emplace_back(stages[id].get());
    if (Intake* intake = stage->intake()) sources_.push_back({stage, &intake->add_reader(started_, note_peak)});
  }
  for (const OperatorId id : application.sinks) stages[id]->add_observer(sinks_.emplace_back(*this, *stages[id]));
  work_before_ = work();
}

Account::~Account() {
  for (const Source& source : sources_) source.stage->intake()->remove_reader(*source.reader);
  for (Sink& sink : sinks_) sink.stage.remove_observer(sink);
}

void Account::Sink::processed(const Batch& batch, double now) {
  if (batch.offered < account.started_) return;  // It was offered to an earlier user of a shared source.
  const double latency = now - batch.offered + batch.added;
  const double seconds = latency * batch.records;
  records += batch.records;
  recent.records += batch.records;
  recent.seconds += seconds;
  if (account.application_.declared.sla.too_late(latency)) recent.late += batch.records;
  recent.waiting += batch.waiting * batch.records;
  account.at_sinks_.sink_records += batch.records;
  account.at_sinks_.latency += seconds;
  account.at_sinks_.network_latency += batch.network * batch.records;
  account.at_sinks_.waiting_latency += batch.waiting * batch.records;
  if (now < account.experiment_.warmup) return;
  account.after_warmup_.records += batch.records;
  account.after_warmup_.seconds += seconds;
  account.latencies_.add(latency, batch.records);
}

void Account::Sink::trace(Footprint& footprint) const {
  footprint.add(*this, recent);
  footprint.add(account, account.latencies_);
  footprint.add(account.application_.declared.sla);
  if (!account.latencies_.empty()) footprint.add(account.latencies_.likely_bin());
}

bool Account::Sink::recent_is_telling() const {
  const double limit = account.application_.declared.sla.latency;
  return recent.waiting / recent.records > telling_wait_s || recent.seconds / recent.records > telling_excess * limit;
}

bool Account::Sink::is_late() const {
  if (recent.records == 0) return was_late;
  Tally pool = recent;
  if (!recent_is_telling()) {
    for (const Tally& period : earlier) {
      pool.records += period.records;
      pool.seconds += period.seconds;
      pool.late += period.late;
    }
  }
  const Sla& sla = account.application_.declared.sla;
  return sla.percentile > 0 ? sla.too_many_late(pool.late, pool.records) : sla.too_late(pool.seconds / pool.records);
}

void Account::Sink::end_period() {
  if (recent.records == 0) return;
  was_late = is_late();
  if (recent_is_telling()) {
    earlier.clear();
  } else {
    earlier.push_back(recent);
    if (count_of(earlier) == pooled_periods) earlier.pop_front();
  }
  recent = {};
}

Account::Intakes Account::intakes(double now) const {
  Intakes sum;
  for (const Source& source : sources_) {
    Intake& intake = *source.stage->intake();
    intake.catch_up(now);
    const double offered = std::max(0.0, intake.offered() - source.reader->first);
    sum.offered += offered;
    sum.backlog += std::min(offered, intake.backlog());
    sum.lost += source.reader->lost;
  }
  return sum;
}

double Account::work() const {
  double sum = 0;
  for (const Stage* stage : stages_) sum += stage->work();
  return sum;
}

AppCounters Account::counters(double now) const {
  const Intakes sum = intakes(now);
  AppCounters counters = at_sinks_;
  counters.offered = sum.offered;
  counters.admitted = sum.offered - sum.backlog - sum.lost;
  counters.backlog = sum.backlog;
  double oldest = now;
  for (const Stage* stage : stages_) {
    counters.buffered += stage->lag(started_);
    oldest = std::min(oldest, stage->oldest());
  }
  counters.oldest_waiting = now - std::max(oldest, started_);
  return counters;
}

double Account::violation_since_audit(const AppCounters& current, double now) const {
  const Sla& sla = application_.declared.sla;
  const bool flowing = std::ranges::any_of(
      sources_, [now](const Source& source) { return source.stage->op().rate.value().rate_at(now) > 0; });
  // Queues count too, since they hold the first records of a backlog.
  const bool held_up = current.oldest_waiting > telling_wait_s && sla.too_late(current.oldest_waiting);
  const bool late = held_up || std::ranges::any_of(sinks_, [&](const Sink& sink) {
                      return (flowing || sink.recent.records > 0) && sink.is_late();
                    });
  const double rounding = experiment_.records.batch * count_of(sources_);  // A period may cut a batch off each source.
  const double admitted = current.admitted - at_audit_.admitted;
  const bool stalled = admitted == 0 && sla.throughput > 0 && at_audit_.backlog > 0;
  const bool slow = stalled || sla.too_few(admitted + rounding, current.offered - at_audit_.offered, now - audited_);
  return late || slow ? std::max(0.0, now - std::max(audited_, experiment_.warmup)) : 0;
}

void Account::audit(double now) {
  const AppCounters current = counters(now);
  backlog_peak_ = std::max(backlog_peak_, current.backlog);
  violation_s_ += violation_since_audit(current, now);
  for (Sink& sink : sinks_) sink.end_period();
  at_audit_ = current;
  audited_ = now;
}

AppTraffic Account::traffic(double now) const {
  const AppCounters current = counters(now);
  AppTraffic traffic{.offered_records = current.offered,
                     .admitted_records = current.admitted,
                     .backlog_records = current.backlog,
                     .lost_records = current.offered - current.admitted - current.backlog,
                     .backlog_peak_records = std::max(backlog_peak_, current.backlog),
                     .buffered_records = current.buffered,
                     .oldest_waiting_s = current.oldest_waiting,
                     .sla_violation_s = violation_s_ + violation_since_audit(current, now),
                     .work = work() - work_before_};
  for (const Sink& sink : sinks_) traffic.sinks.push_back(sink.records);
  if (after_warmup_.records > 0) {
    traffic.latency_mean_s = after_warmup_.seconds / after_warmup_.records;
    traffic.latency_p50_s = latencies_.quantile(0.5);
    traffic.latency_p99_s = latencies_.quantile(0.99);
  }
  return traffic;
}

}  // namespace mscsim::records
