#include "runtime/records/intake.hpp"

namespace mscsim::records {
namespace {

/// SimGrid's clock may pass a timer by a rounding error, which is no wait.
constexpr double clock_error_s = 1e-9;

}  // namespace

Intake::Intake(Context& context, const RunningOperator& source)
    : context_(context),
      next_arrival_(context.scheduler, *this),
      retention_(source.spec->retention),
      partitions_(source.spec->partitions > 1 ? source.spec->partitions : 0),
      oldest_(source.rate.value(), source.spec->arrivals,
              Random(context.world.experiment.seed, "arrivals of " + source.name), source.started,
              context.world.experiment),
      newest_(oldest_),
      exchange_(context, std::nullopt) {}

void Intake::connect(const RunningOperator& source) {
  exchange_.connect_to_log(source);
  replicas_ = count_of(source.replicas);
  entrance_ = &exchange_.buffer(0);
  for (int buffer = 0; buffer < (partitions_.empty() ? 1 : replicas_); ++buffer)
    exchange_.buffer(buffer).set_writer(*this);
}

void Intake::reschedule(const RateSchedule& schedule, double now) {
  oldest_.reschedule(schedule, now);
  newest_ = oldest_;
  catch_up(now);
}

Intake::Reader& Intake::add_reader(double now, std::function<void(double)> on_backlog) {
  catch_up(now);
  return readers_.emplace_back(Reader{offered(), now, 0, std::move(on_backlog)});
}

void Intake::remove_reader(const Reader& reader) {
  readers_.remove_if([&](const Reader& other) { return &other == &reader; });
}

void Intake::drop_offered_before(double time) {
  for (; oldest_.time() < time; oldest_.advance()) {
    dropped_ += oldest_.size();
    for (Reader& reader : readers_) reader.lost += oldest_.passed() >= reader.first ? oldest_.size() : 0;
  }
  for (BatchStore& partition : partitions_) {
    while (partition.oldest() < time) {
      const Batch batch = partition.take(context_.world.experiment.records.batch);
      in_partitions_ -= batch.records;
      dropped_ += batch.records;
      for (Reader& reader : readers_) reader.lost += batch.offered >= reader.since ? batch.records : 0;
    }
  }
}

double Intake::backlog_at(int buffer) const {
  if (partitions_.empty()) return backlog();
  double records = 0;
  for (int own = buffer; own < count_of(partitions_); own += replicas_)
    records += partitions_[own].records_offered_since(0);
  return records;
}

double Intake::oldest() const {
  double time = newest_.passed() > oldest_.passed() ? oldest_.time() : infinity;
  for (const BatchStore& partition : partitions_) time = std::min(time, partition.oldest());
  return time;
}

void Intake::catch_up(double now) {
  tend_log(now);
  if (newest_.passed() < oldest_.passed()) newest_ = oldest_;
  while (newest_.time() <= now) newest_.advance();
}

void Intake::tend_log(double now) {
  for (; !partitions_.empty() && oldest_.time() <= now; oldest_.advance()) {
    partitions_[next_partition_++ % partitions_.size()].push({.records = oldest_.size(), .offered = oldest_.time()});
    in_partitions_ += oldest_.size();
  }
  if (retention_ < infinity) drop_offered_before(now - retention_ - clock_error_s);
}

void Intake::admit_from_partitions(double now) {
  const double batch_size = context_.world.experiment.records.batch;
  for (int replica = 0; replica < std::min(replicas_, count_of(partitions_)) && in_partitions_ > 0; ++replica) {
    OutputBuffer& buffer = exchange_.buffer(replica);
    while (true) {
      BatchStore* oldest = &partitions_[replica];
      for (int own = replica + replicas_; own < count_of(partitions_); own += replicas_) {
        if (partitions_[own].oldest() < oldest->oldest()) oldest = &partitions_[own];
      }
      if (oldest->empty() || !buffer.has_room(oldest->next_size(batch_size))) break;
      Batch batch = oldest->take(batch_size);
      batch.waiting = now - batch.offered;
      in_partitions_ -= batch.records;
      buffer.write(batch);
    }
  }
}

void Intake::step() {
  const double now = context_.scheduler.now();
  tend_log(now);
  if ((partitions_.empty() ? oldest_.time() : oldest()) + clock_error_s < now) {
    for (const Reader& reader : readers_) reader.on_backlog(now);
  }
  if (!partitions_.empty()) admit_from_partitions(now);
  for (; oldest_.time() <= now; oldest_.advance()) {
    if (!entrance_->has_room(oldest_.size())) return;
    entrance_->write({.records = oldest_.size(), .offered = oldest_.time(), .waiting = now - oldest_.time()});
  }
  next_arrival_.set(oldest_.time());
}

void Intake::trace(Footprint& footprint, bool /*passes_on*/) const {
  footprint.add(next_arrival_, oldest_);
  if (partitions_.empty()) entrance_->trace(footprint, true);
}

}  // namespace mscsim::records
