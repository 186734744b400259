#include "runtime/records/outlet.hpp"

#include "runtime/records/conduit.hpp"

namespace mscsim::records {

Outlet::Outlet(Conduit& conduit, int replica)
    : conduit_(conduit),
      replica_(replica),
      topic_(conduit.topic_),
      dealer_(conduit.consumers_, replica),
      lanes_(conduit.consumers_.size()) {
  for (int consumer = 0; consumer < count_of(lanes_); ++consumer) {
    lanes_[consumer].added_delay = conduit.added_delay(replica, consumer);
    lanes_[consumer].local = !conduit.input_ || conduit.producers_[replica].node == conduit.consumers_[consumer].node;
  }
}

bool Outlet::has_room(double records) {
  if (blocked_ || !conduit_.open_ || dealer_.next() == none) return false;
  Conduit::Port& port = conduit_.ports_[dealer_.next()];
  if ((port.inbox.booked - conduit_.bound_) * records < port.inbox.in_flight) return true;
  blocked_ = true;
  port.line.push_back(this);
  return false;
}

void Outlet::write(Parcel parcel) {
  if (!topic_ && unsent_.empty() && parcel.records <= conduit_.batch_ && has_room(parcel.records)) return send(parcel);
  store(parcel);
  send_unsent();
}

void Outlet::store(Parcel parcel) {
  if (is_topic()) conduit_.written_to_topic_ += parcel.records;
  parcel.waiting -= conduit_.context_.scheduler.now();  // The time at which it leaves is added later.
  unsent_.push(parcel);
}

void Outlet::step() {
  send_unsent();
  if (unsent_.empty()) conduit_.context_.scheduler.wake(*writer);
}

void Outlet::send_unsent() {
  while (!unsent_.empty() && has_room(unsent_.next_size(conduit_.batch_))) {
    Parcel parcel = unsent_.take(conduit_.batch_);
    parcel.waiting += conduit_.context_.scheduler.now();
    send(parcel);
  }
  if (unsent_.empty() && std::exchange(lagging_, false) && !topic_) conduit_.context_.topic_ended = true;
}

void Outlet::send(Parcel parcel) {
  const int consumer = dealer_.next();
  dealer_.dealt(parcel.records, conduit_.mixed_ ? conduit_.batch_ : 0);
  Lane& lane = lanes_[consumer];
  parcel.added += lane.added_delay;
  Inbox& inbox = conduit_.inbox(consumer);
  ++inbox.booked;
  if (lane.local) {
    inbox.parcels.push_back(parcel);
    return conduit_.context_.scheduler.wake(*inbox.reader);
  }
  if (!lane.stream) {
    lane.stream = std::make_unique<Stream>(conduit_.context_, conduit_.producers_[replica_],
                                           conduit_.consumers_[consumer], conduit_.input_->record_size, inbox);
  }
  lane.stream->send(parcel);
}

}  // namespace mscsim::records
