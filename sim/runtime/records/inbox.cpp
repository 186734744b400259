#include "runtime/records/inbox.hpp"

#include "runtime/records/output_buffer.hpp"

namespace mscsim::records {

Batch Inbox::take() {
  const Batch batch = batches.front();
  batches.pop_front();
  --booked;
  if (keeps_senders) {
    const Sender sender = senders.front();
    senders.pop_front();
    if (sender.buffers != nullptr) sender.buffers->read(sender.lane, batch.records);
  }
  if (!line.empty()) {
    line.front()->unblock();
    line.pop_front();
  }
  return batch;
}

void Inbox::put_back(const Batch& batch) {
  batches.push_front(batch);
  if (keeps_senders) senders.push_front({});
  ++booked;
}

}  // namespace mscsim::records
