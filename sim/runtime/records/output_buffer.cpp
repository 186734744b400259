#include "runtime/records/output_buffer.hpp"

#include <ranges>

#include "runtime/records/exchange.hpp"

namespace mscsim::records {

OutputBuffer::OutputBuffer(Exchange& exchange, int replica, const std::vector<std::pair<int, double>>& consumers)
    : topic_(exchange.topic_),
      broadcasts_(exchange.input_ && exchange.input_->partitioning == Partitioning::broadcast),
      open_(exchange.open_),
      scheduler_(exchange.context_.scheduler),
      batch_size_(exchange.batch_size_),
      allowance_(exchange.gated_ ? 0 : infinity),
      exchange_(exchange),
      replica_(replica) {
  Replicas hands;
  for (const auto& [consumer, share] : consumers) {
    hands.push_back({share});
    lanes_.push_back({&exchange.inbox(consumer), consumer,
                      !exchange.input_ || exchange.producers_[replica].node == exchange.consumers_[consumer].node,
                      exchange.handover_delay(replica, consumer)});
  }
  partitioner_ = Partitioner(hands, replica);
  const Buffers& sizes =
      exchange.context_.world.experiment.platform.engines[exchange.producers_[replica].engine].buffer;
  if (!exchange.buffered_ || sizes.size == 0) return;
  network_ =
      std::make_unique<NetworkBuffers>(exchange.context_, *this, sizes, exchange.input_->record_size, count_of(lanes_));
  set_terms();
}

void OutputBuffer::set_terms() {
  const physical::Exchange edge = exchange_.physical();
  for (int lane = 0; lane < count_of(lanes_); ++lane) {
    Inbox& inbox = *lanes_[lane].inbox;
    const physical::Channel channel{exchange_.producers_[replica_], exchange_.consumers_[lanes_[lane].consumer]};
    NetworkBuffers::Terms terms{.gathers = edge.buffers(channel) != nullptr, .inbox = &inbox};
    if (!topic_ && edge.needs_credits(channel)) {
      terms.gate = &inbox.credit;
      terms.return_latency = exchange_.context_.world.infrastructure.path(channel.to.node, channel.from.node).latency;
    }
    network_->set_terms(lane, terms);
  }
}

void OutputBuffer::allow(double records) {
  allowance_ = records;
  scheduler_.wake(*this);
}

bool OutputBuffer::has_room(double records) {
  if (blocked_ || !open_ || allowance_ <= 0 || next_lane() == none) return false;
  if (!broadcasts_) return lane_has_room(next_lane(), records);
  return std::ranges::all_of(std::views::iota(0, count_of(lanes_)),
                             [&](int lane) { return lane_has_room(lane, records); });
}

bool OutputBuffer::lane_has_room(int lane, double records) {
  // Empty records fill no buffer, so the inbox bounds them.
  if (network_ && exchange_.input_->record_size > 0) return network_->has_room(lane);
  Inbox& inbox = *lanes_[lane].inbox;
  if (inbox.has_room(records)) return true;
  blocked_ = true;
  inbox.line.push_back(this);
  return false;
}

void OutputBuffer::write(Batch batch) {
  if (!topic_ && unsent_.empty() && batch.records <= batch_size_ && has_room(batch.records)) return send(batch);
  store(batch);
  send_unsent();
}

void OutputBuffer::store(Batch batch) {
  if (is_topic()) exchange_.written_to_topic_ += batch.records;
  batch.waiting -= scheduler_.now();  // The time at which it leaves is added later.
  unsent_.push(batch);
}

void OutputBuffer::step() {
  send_unsent();
  if (unsent_.empty()) scheduler_.wake(*writer_);
}

void OutputBuffer::send_unsent() {
  while (!unsent_.empty() && has_room(unsent_.next_size(batch_size_))) {
    Batch batch = unsent_.take(batch_size_);
    batch.waiting += scheduler_.now();
    send(batch);
  }
  if (unsent_.empty() && std::exchange(lagging_, false) && !topic_) exchange_.context_.topic_ended = true;
}

void OutputBuffer::send(Batch batch) {
  allowance_ -= batch.records;
  if (broadcasts_) {
    for (int lane = 0; lane < count_of(lanes_); ++lane) enter(lane, batch);
    return;
  }
  const int lane = next_lane();
  if (lanes_.size() > 1) partitioner_.dealt(batch.records, exchange_.mixed_ ? batch_size_ : 0);
  enter(lane, batch);
}

void OutputBuffer::enter(int lane, const Batch& batch) {
  if (network_) return network_->write(lane, batch);
  deliver(lane, batch);
}

void OutputBuffer::deliver(int index, Batch batch) {
  Lane& lane = lanes_[index];
  batch.added += lane.added_delay;
  Inbox& inbox = *lane.inbox;
  const Sender sender{network_.get(), index};
  ++inbox.booked;
  if (lane.local) {
    inbox.push(batch, sender);
    return scheduler_.wake(*inbox.reader);
  }
  if (!lane.stream) {
    lane.stream =
        std::make_unique<Stream>(exchange_.context_, exchange_.producers_[replica_],
                                 exchange_.consumers_[lane.consumer], exchange_.input_->record_size, inbox, sender);
  }
  lane.stream->send(batch);
}

void OutputBuffer::trace(Footprint& footprint, bool /*passes_on*/) const {
  if (footprint.full()) return;
  footprint.add(*this, lanes_);
  // Which of several lanes a batch will take is not known ahead.
  if (lanes_.size() != 1 || network_) return;
  lanes_[0].inbox->trace(footprint);
  const Process* next = lanes_[0].local ? lanes_[0].inbox->reader : lanes_[0].stream.get();
  if (next != nullptr) next->trace(footprint, false);
}

}  // namespace mscsim::records
