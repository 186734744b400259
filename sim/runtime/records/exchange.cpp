#include "runtime/records/exchange.hpp"

#include <algorithm>

namespace mscsim::records {
namespace {

/// Keeps backpressure, and memory, bounded where neither a link nor a node limits the rate.
constexpr double most_batches_in_flight = 1e6;

}  // namespace

Exchange::Exchange(Context& context, const std::optional<Input>& input)
    : context_(context), batch_size_(context.world.experiment.records.batch), input_(input) {}

void Exchange::connect(const Replicas& producers, const Replicas& consumers) {
  gather();
  producers_ = producers;
  consumers_ = consumers;
  topic_ = input_ && physical().is_topic();
  buffered_ = input_ && physical().has_buffers();
  // What a source has not admitted is backlog, so it has no queue unless its replicas must not wait for each other.
  // Nor has a chain.
  const bool direct = input_ ? physical().is_chained() : consumers.size() == 1 || reads_partitions_;
  inboxes_.assign(consumers.size(),
                  {.bound = direct ? 1 : context_.world.experiment.records.queue, .keeps_senders = buffered_});
  make_buffers();
  deal();
  survey_paths();
}

void Exchange::make_buffers() {
  const Partitioning from_log = reads_partitions_ ? Partitioning::forward : Partitioning::rebalance;
  std::vector<std::vector<std::pair<int, double>>> lanes(producers_.size());
  for_each_pair(input_ ? input_->partitioning : from_log, Replicas(producers_.size()), consumers_,
                [&](int from, int to, double share) { lanes[from].emplace_back(to, share); });
  for (int i = 0; i < count_of(lanes); ++i) buffers_.push_back(std::make_unique<OutputBuffer>(*this, i, lanes[i]));
}

void Exchange::connect_to_log(const RunningOperator& source) {
  const auto& engines = context_.world.experiment.platform.engines;
  entry_delays_.clear();
  for (const Replica& replica : source.replicas) entry_delays_.push_back(engines[replica.engine].latency);
  reads_partitions_ = source.spec->partitions > 1;
  connect(reads_partitions_ ? source.replicas : Replicas(1), source.replicas);
}

void Exchange::gather() {
  // Between the moves of its two ends an edge may be a topic for no time at all, which makes no lag of what it held.
  const bool written = std::exchange(written_when_gathered_, written_to_topic_) < written_to_topic_;
  if (!buffers_.empty()) unsent_is_lag_ = (unsent_is_lag_ || written) && lag(0) > 0;
  for (const auto& buffer : buffers_) {
    // Each copy of a broadcast is for one consumer, so it must not be sent to all again.
    const auto take_back = [&](Batch batch) {
      batch.waiting -= buffer->broadcasts_ ? 0 : context_.scheduler.now();
      (buffer->broadcasts_ ? landed_ : unsent_).push(batch);
    };
    buffer->for_each_stream([&](Stream& stream) { std::ranges::for_each(stream.dissolve(), take_back); });
    if (buffer->network_) std::ranges::for_each(buffer->network_->dissolve(), take_back);
    unsent_.absorb(buffer->unsent_);
  }
  buffers_.clear();
  for (const Inbox& inbox : inboxes_) {
    BatchStore queued;
    for (const Batch& batch : inbox.batches) queued.push(batch);
    landed_.absorb(queued);
  }
}

void Exchange::deal() {
  for (Partitioner partitioner(producers_, 0); !producers_.empty() && !unsent_.empty();) {
    const Batch batch = unsent_.take(batch_size_);
    buffer(partitioner.next()).unsent_.push(batch);
    buffer(partitioner.next()).lagging_ = unsent_is_lag_;
    partitioner.dealt(batch.records);
  }
  Replicas takers = consumers_;
  if (input_ && !landed_.empty() && !producers_.empty()) {
    const std::vector<double> intake = physical().intake();
    for (int i = 0; i < count_of(takers); ++i) takers[i].share = intake[i];
  }
  for (Partitioner partitioner(takers, 0); !takers.empty() && !landed_.empty();) {
    const Batch batch = landed_.take(batch_size_);
    inbox(partitioner.next()).push(batch, {});
    ++inbox(partitioner.next()).booked;
    partitioner.dealt(batch.records);
  }
}

void Exchange::survey_paths() {
  link_limit_ = infinity;
  if (!input_) return;
  Infrastructure& infrastructure = context_.world.infrastructure;
  for (Inbox& inbox : inboxes_) inbox.latency = 0;
  physical().for_each_channel([&](const physical::Channel& channel, int /*producer*/, int consumer) {
    if (channel.local()) return;
    const Path path = infrastructure.path(channel.from.node, channel.to.node);
    if (is_up(infrastructure, path)) inboxes_[consumer].latency = std::max(inboxes_[consumer].latency, path.latency);
    const double bytes = input_->record_size * channel.share;
    if (bytes == 0) return;
    for (const int link : path.links) link_limit_ = std::min(link_limit_, infrastructure.link(link).nominal / bytes);
  });
}

void Exchange::check_links() {
  survey_paths();
  for (const auto& buffer : buffers_) {
    buffer->for_each_stream([](Stream& stream) { stream.check_links(); });
    if (buffer->network_) buffer->set_terms();
  }
}

void Exchange::for_each_link(const std::function<void(int)>& visit) const {
  for (const auto& buffer : buffers_)
    buffer->for_each_stream([&](const Stream& stream) { std::ranges::for_each(stream.path().links, visit); });
}

void Exchange::set_open(bool open) {
  open_ = open;
  for (const auto& buffer : buffers_) buffer->open_ = open;
}

void Exchange::set_gated(bool gated) {
  gated_ = gated;
  for (const auto& buffer : buffers_) buffer->allow(gated ? 0 : infinity);
}

void Exchange::flush() {
  for (const auto& buffer : buffers_) {
    if (buffer->network_) buffer->network_->flush();
  }
}

bool Exchange::take_starved() {
  bool starved = false;
  for (const auto& buffer : buffers_) starved = (buffer->network_ && buffer->network_->take_starved()) || starved;
  return starved;
}

void Exchange::drop_lag_offered_before(double time) {
  for (const auto& buffer : buffers_) {
    while (buffer->is_topic() && buffer->unsent_.oldest() < time) buffer->unsent_.take(batch_size_);
  }
}

void Exchange::allow_rate(double rate) {
  const std::vector<double> intake = input_ ? physical().intake() : std::vector<double>(inboxes_.size());
  for (int consumer = 0; consumer < count_of(consumers_); ++consumer) {
    Inbox& inbox = inboxes_[consumer];
    const double seconds = inbox.latency * intake[consumer];
    inbox.in_flight =
        seconds > 0 ? std::min(seconds * std::min(rate, link_limit_), most_batches_in_flight * batch_size_) : 0;
  }
}

void Exchange::wake_all() {
  for (Inbox& inbox : inboxes_) inbox.line.clear();
  for (const auto& buffer : buffers_) {
    buffer->unblock();
    if (buffer->network_) context_.scheduler.wake(*buffer->network_);
    buffer->for_each_stream([this](Stream& stream) { context_.scheduler.wake(stream); });
  }
}

double Exchange::handover_delay(int producer, int consumer) const {
  if (!input_) return entry_delays_[consumer];
  // Micro-batches are simulated, so their mean delay is left out.
  const Engine& engine = context_.world.experiment.platform.engines[consumers_[consumer].engine];
  const double delay = physical().transit({producers_[producer], consumers_[consumer]}, {}).handover;
  return std::max(0.0, delay - engine.micro_batch.idle_delay());
}

bool Exchange::is_topic() const { return topic_ || std::ranges::any_of(buffers_, &OutputBuffer::is_topic); }

double Exchange::writing_work(int producer) const {
  return physical::broker_work(context_.world.experiment.platform, input_->partitioning, producers_[producer].engine,
                               consumers_);
}

double Exchange::reading_work(int consumer) const {
  return input_ ? physical::broker_work(context_.world.experiment.platform, input_->partitioning,
                                        consumers_[consumer].engine, producers_)
                : 0;
}

double Exchange::lag(double offered_since) const {
  double records = unsent_is_lag_ ? unsent_.records_offered_since(offered_since) : 0;
  for (const auto& buffer : buffers_) records += buffer->lag(offered_since);
  return records;
}

double Exchange::oldest() const {
  double time = std::min(unsent_.oldest(), landed_.oldest());
  for (const Inbox& inbox : inboxes_) {
    if (!inbox.batches.empty()) time = std::min(time, inbox.batches.front().offered);
  }
  for (const auto& buffer : buffers_) {
    time = std::min(time, buffer->unsent_.oldest());
    buffer->for_each_stream([&](const Stream& stream) { time = std::min(time, stream.oldest()); });
    if (buffer->network_) time = std::min(time, buffer->network_->oldest());
  }
  return time;
}

double Exchange::oldest_in_transit() const {
  double time = infinity;
  for (const Inbox& inbox : inboxes_) {
    if (!inbox.batches.empty()) time = std::min(time, inbox.batches.front().offered);
  }
  for (const auto& buffer : buffers_) {
    if (!buffer->is_topic()) time = std::min(time, buffer->unsent_.oldest());
    buffer->for_each_stream([&](const Stream& stream) { time = std::min(time, stream.oldest_carried()); });
    if (buffer->network_) time = std::min(time, buffer->network_->oldest());
  }
  return time;
}

double Exchange::oldest_in_topic() const {
  double time = infinity;
  for (const auto& buffer : buffers_) time = std::min(time, buffer->is_topic() ? buffer->unsent_.oldest() : infinity);
  return time;
}

}  // namespace mscsim::records
