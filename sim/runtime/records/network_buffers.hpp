#pragma once

#include <deque>
#include <queue>
#include <vector>

#include "runtime/records/stream.hpp"

namespace mscsim::records {

/// One producer's buffers for the channels of an edge, as Flink has them. Records stay in a channel's buffer until that
/// is full or flushed, and then for as long as the channel lacks credit. They count against the producer's pool until
/// they have been sent on credit, or else read.
class NetworkBuffers : public Process {
 public:
  struct Terms {
    bool gathers = true;  ///< False for a channel to another engine, whose records leave at once.
    /// Null unless the channel needs credit: what it shares at its consumer, and the seconds that credit takes to
    /// return.
    SharedCredit* gate = nullptr;
    double return_latency = 0;
    const Inbox* inbox = nullptr;
  };

  NetworkBuffers(Context& context, OutputBuffer& owner, const Buffers& sizes, double record_size, int lanes);

  void set_terms(int lane, const Terms& terms) { channels_[lane].terms = terms; }
  /// If there is no room, the owner is woken when there might be.
  bool has_room(int lane);
  void write(int lane, const Batch& batch);
  /// The consumer has taken these records from its inbox.
  void read(int lane, double records);
  void flush();
  /// Empties it.
  std::vector<Batch> dissolve();

  [[nodiscard]] double oldest() const;
  /// Whether some channel has had to wait for credit that was on its way back, since the last call.
  bool take_starved() { return std::exchange(starved_, false); }

  void step() override;

 private:
  struct Channel {
    Terms terms;
    Queue<Batch> batches;
    int released = 0;       ///< Those of them that are in buffers which may leave.
    double filled = 0;      ///< Bytes in the buffer that is being written.
    double held = 0;        ///< Bytes of the producer's pool.
    double on_credit = 0;   ///< Bytes whose credit has not come back,
    double unreturned = 0;  ///< and the part of them that has been read, but not yet been announced.
    double unread = 0;      ///< Another part: on the wire, or in the inbox.
    bool queued = false;    ///< It is in `waiting_`.
  };
  struct Return {
    double time;
    int lane;
    double bytes;
    bool operator>(const Return& other) const { return std::pair(time, lane) > std::pair(other.time, other.lane); }
  };
  void release(int lane, int batches);
  /// Sends one batch, if the channel has one and may.
  bool send_one(int lane);
  void send_waiting();
  void change_credit(Channel& channel, double bytes);
  void free_pool(Channel& channel, double bytes);
  void set_alarm();

  Context& context_;
  OutputBuffer& owner_;
  const Buffers& sizes_;
  double record_size_;
  std::vector<Channel> channels_;
  std::deque<int> waiting_;  ///< Lanes with released batches that could not leave.
  double held_ = 0;
  SharedCredit shared_;
  std::priority_queue<Return, std::vector<Return>, std::greater<>> returns_;
  double flush_period_;
  double flush_phase_;
  double next_flush_ = infinity;
  bool full_ = false;
  bool starved_ = false;
  Alarm alarm_;
};

}  // namespace mscsim::records
