#include "runtime/records/conduit.hpp"

#include <algorithm>

namespace mscsim::records {
namespace {

/// Keeps backpressure, and memory, bounded where neither a link nor a node limits the rate.
constexpr double most_parcels_in_flight = 1e6;

}  // namespace

Conduit::Conduit(Context& context, const std::optional<Input>& input)
    : context_(context), batch_(context.world.experiment.records.batch), input_(input) {}

void Conduit::connect(const Replicas& producers, const Replicas& consumers) {
  gather();
  producers_ = producers;
  consumers_ = consumers;
  topic_ = input_ && (input_->buffered || share_between_engines(producers, consumers) > 0);
  // What a source has not admitted is backlog, so it has no queue unless its replicas must not wait for each other.
  bound_ = input_ || consumers.size() > 1 ? context_.world.experiment.records.queue : 1;
  ports_ = std::vector<Port>(consumers.size());
  for (int i = 0; i < count_of(producers); ++i) outlets_.push_back(std::make_unique<Outlet>(*this, i));
  deal();
  survey_paths();
}

void Conduit::gather() {
  // Between the moves of its two ends an edge may be a topic for no time at all, which makes no lag of what it held.
  const bool written = std::exchange(written_when_gathered_, written_to_topic_) < written_to_topic_;
  if (!outlets_.empty()) unsent_is_lag_ = (unsent_is_lag_ || written) && lag(0) > 0;
  for (const auto& outlet : outlets_) {
    outlet->for_each_stream([this](Stream& stream) {
      for (Parcel& parcel : stream.dissolve()) {
        parcel.waiting -= context_.scheduler.now();
        unsent_.push(parcel);
      }
    });
    unsent_.absorb(outlet->unsent_);
  }
  outlets_.clear();
  for (const Port& port : ports_) {
    ParcelStore queued;
    for (const Parcel& parcel : port.inbox.parcels) queued.push(parcel);
    landed_.absorb(queued);
  }
}

void Conduit::deal() {
  for (Dealer dealer(producers_, 0); !producers_.empty() && !unsent_.empty();) {
    const Parcel parcel = unsent_.take(batch_);
    outlet(dealer.next()).unsent_.push(parcel);
    outlet(dealer.next()).lagging_ = unsent_is_lag_;
    dealer.dealt(parcel.records);
  }
  for (Dealer dealer(consumers_, 0); !consumers_.empty() && !landed_.empty();) {
    const Parcel parcel = landed_.take(batch_);
    inbox(dealer.next()).parcels.push_back(parcel);
    ++inbox(dealer.next()).booked;
    dealer.dealt(parcel.records);
  }
}

void Conduit::survey_paths() {
  link_limit_ = infinity;
  if (!input_) return;
  Infrastructure& infrastructure = context_.world.infrastructure;
  for (int consumer = 0; consumer < count_of(consumers_); ++consumer) {
    const Replica& to = consumers_[consumer];
    double& latency = ports_[consumer].latency;
    latency = 0;
    for (const Replica& from : producers_) {
      if (from.node == to.node) continue;
      const Path path = infrastructure.path(from.node, to.node);
      if (is_up(infrastructure, path)) latency = std::max(latency, path.latency);
      const double bytes = input_->record_size * from.share * to.share;
      if (bytes == 0) continue;
      for (const int link : path.links) link_limit_ = std::min(link_limit_, infrastructure.link(link).nominal / bytes);
    }
  }
}

void Conduit::check_links() {
  survey_paths();
  for (const auto& outlet : outlets_) outlet->for_each_stream([](Stream& stream) { stream.check_links(); });
}

void Conduit::drop_lag_offered_before(double time) {
  for (const auto& outlet : outlets_) {
    while (outlet->is_topic() && outlet->unsent_.oldest() < time) outlet->unsent_.take(batch_);
  }
}

void Conduit::allow_rate(double rate) {
  for (int consumer = 0; consumer < count_of(consumers_); ++consumer) {
    Port& port = ports_[consumer];
    const double seconds = port.latency * consumers_[consumer].share;
    port.inbox.in_flight =
        seconds > 0 ? std::min(seconds * std::min(rate, link_limit_), most_parcels_in_flight * batch_) : 0;
  }
}

void Conduit::wake_all() {
  for (Port& port : ports_) port.line.clear();
  for (const auto& outlet : outlets_) {
    outlet->blocked_ = false;
    context_.scheduler.wake(*outlet);
    outlet->for_each_stream([this](Stream& stream) { context_.scheduler.wake(stream); });
  }
}

Parcel Conduit::take(int consumer) {
  Port& port = ports_[consumer];
  const Parcel parcel = port.inbox.parcels.front();
  port.inbox.parcels.pop_front();
  --port.inbox.booked;
  if (!port.line.empty()) {
    port.line.front()->blocked_ = false;
    context_.scheduler.wake(*port.line.front());
    port.line.pop_front();
  }
  return parcel;
}

void Conduit::put_back(int consumer, const Parcel& parcel) {
  inbox(consumer).parcels.push_front(parcel);
  ++inbox(consumer).booked;
}

double Conduit::added_delay(int producer, int consumer) const {
  const Platform& platform = context_.world.experiment.platform;
  const int engine = consumers_[consumer].engine;
  if (!input_) return platform.engines[engine].latency;
  return producers_[producer].engine == engine ? 0 : platform.broker.latency + platform.engines[engine].latency;
}

bool Conduit::is_topic() const { return topic_ || std::ranges::any_of(outlets_, &Outlet::is_topic); }

double Conduit::brokered_from(int producer) const { return share_off_engine(consumers_, producers_[producer].engine); }

double Conduit::brokered_to(int consumer) const {
  return input_ ? share_off_engine(producers_, consumers_[consumer].engine) : 0;
}

double Conduit::lag(double offered_since) const {
  double records = unsent_is_lag_ ? unsent_.records_offered_since(offered_since) : 0;
  for (const auto& outlet : outlets_) {
    if (outlet->is_topic()) records += outlet->unsent_.records_offered_since(offered_since);
  }
  return records;
}

double Conduit::oldest() const {
  double time = std::min(unsent_.oldest(), landed_.oldest());
  for (const Port& port : ports_) {
    if (!port.inbox.parcels.empty()) time = std::min(time, port.inbox.parcels.front().offered);
  }
  for (const auto& outlet : outlets_) {
    time = std::min(time, outlet->unsent_.oldest());
    outlet->for_each_stream([&](const Stream& stream) { time = std::min(time, stream.oldest()); });
  }
  return time;
}

}  // namespace mscsim::records
