#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>

#include "runtime/records/network_buffers.hpp"
#include "runtime/records/partitioner.hpp"

namespace mscsim::records {

class Exchange;

/// Where one replica puts its records for one edge, until the consumer's replicas have room for them.
class alignas(cache_line) OutputBuffer : public Process {
 public:
  /// `consumers` are those that it has a channel to, each with its share of this replica's records.
  OutputBuffer(Exchange& exchange, int replica, const std::vector<std::pair<int, double>>& consumers);

  /// Sends what there is room for, and stores the rest. Only for use within a step.
  void write(Batch batch);
  void store(Batch batch);
  /// Whether its writer has to wait: it does not for a topic.
  [[nodiscard]] bool backed_up() const { return !unsent_.empty() && !is_topic(); }
  /// Whether a batch would leave at once. If not, the writer is woken when one might.
  bool has_room(double records);
  /// Lets only so many more records set out. Only for use within a step.
  void allow(double records);
  /// The inbox that it was in line for has room.
  void unblock() {
    blocked_ = false;
    scheduler_.wake(*this);
  }
  [[nodiscard]] double allowance() const { return allowance_; }
  [[nodiscard]] double lag(double offered_since) const {
    return is_topic() ? unsent_.records_offered_since(offered_since) : 0;
  }

  /// For its network buffers: whether anything may set out for the consumer, and the way there.
  [[nodiscard]] bool is_open() const { return open_; }
  void deliver(int lane, Batch batch);

  void step() override;
  void trace(Footprint& footprint, bool passes_on) const override;

  void set_writer(Process& writer) { writer_ = &writer; }

 private:
  friend class Exchange;
  /// The way to one replica of the consumer.
  struct Lane {
    Inbox* inbox;
    int consumer = 0;
    bool local = true;
    double added_delay = 0;
    std::unique_ptr<Stream> stream;  ///< Unless it is local; made when first needed.
  };
  [[nodiscard]] bool is_topic() const { return topic_ || lagging_; }
  void for_each_stream(auto visit) const {
    for (const Lane& lane : lanes_) {
      if (lane.stream) visit(*lane.stream);
    }
  }
  /// `none` if it has no lane.
  [[nodiscard]] int next_lane() const { return lanes_.size() == 1 ? 0 : partitioner_.next(); }
  void set_terms();
  bool lane_has_room(int lane, double records);
  void enter(int lane, const Batch& batch);
  void send_unsent();
  void send(Batch batch);

  bool topic_;
  bool broadcasts_;
  bool open_;
  bool lagging_ = false;  ///< What it holds comes from a topic, so it stays one until it has drained.
  bool blocked_ = false;  ///< It is in line for room in an inbox.
  Scheduler& scheduler_;
  double batch_size_;
  double allowance_;
  std::unique_ptr<NetworkBuffers> network_;  ///< If its engine has them.
  boost::container::small_vector<Lane, 1> lanes_;
  BatchStore unsent_;
  // What every record needs is above, on two cache lines. Some of it repeats its exchange, to spare a third.
  Exchange& exchange_;
  Partitioner partitioner_;  ///< Over the lanes.
  Process* writer_ = nullptr;
  int replica_;
};

}  // namespace mscsim::records
