#pragma once

#include <vector>

#include "runtime/records/batch.hpp"
#include "runtime/records/scheduler.hpp"

namespace mscsim::records {

class NetworkBuffers;
class OutputBuffer;

/// The channel that a batch has come by, if it must be told when the batch is read.
struct Sender {
  NetworkBuffers* buffers = nullptr;
  int lane = 0;
};

/// The credit that several channels share at one task.
struct SharedCredit {
  double borrowed = 0;            ///< Bytes.
  std::vector<Process*> starved;  ///< At a consumer: the senders that wait for it.
};

/// The bounded queue of one replica for one of its inputs.
struct alignas(cache_line) Inbox {
  int booked = 0;  ///< Batches in it or on their way to it,
  int bound = 1;   ///< and the most that there may be.
  bool keeps_senders = false;
  double in_flight = 0;  ///< Records that may propagate towards it without counting against its bound.
  Process* reader = nullptr;
  Queue<Batch> batches;
  Queue<OutputBuffer*, 0> line;  ///< Those that wait for room in it.
  // What every record needs is above, on two cache lines.
  Queue<Sender> senders;  ///< If it keeps them: one for each batch.
  double latency = 0;     ///< Of the longest path to it that is up.
  SharedCredit credit;

  [[nodiscard]] bool has_room(double records) const { return (booked - bound) * records < in_flight; }
  void push(const Batch& batch, const Sender& sender) {
    batches.push_back(batch);
    if (keeps_senders) senders.push_back(sender);
  }
  /// The first batch, whose place goes to the output buffer that has waited longest.
  Batch take();
  /// Undoes `take`.
  void put_back(const Batch& batch);

  void trace(Footprint& footprint) const { footprint.add(booked, batches); }
};

}  // namespace mscsim::records
