#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>

#include "runtime/records/dealer.hpp"
#include "runtime/records/stream.hpp"

namespace mscsim::records {

class Conduit;

/// Where one replica puts its records for one edge, until the consumer's replicas have room for them.
class Outlet : public Task {
 public:
  Outlet(Conduit& conduit, int replica);

  /// Sends what there is room for, and stores the rest. Only for use within a step.
  void write(Parcel parcel);
  void store(Parcel parcel);
  /// Whether its writer has to wait: it does not for a topic.
  [[nodiscard]] bool backed_up() const { return !unsent_.empty() && !is_topic(); }
  /// Whether a parcel would leave at once. If not, the writer is woken when one might.
  bool has_room(double records);

  void step() override;

  Task* writer = nullptr;

 private:
  friend class Conduit;
  /// The way to one replica of the consumer.
  struct Lane {
    double added_delay = 0;
    bool local = true;
    std::unique_ptr<Stream> stream;  ///< Unless it is local; made when first needed.
  };
  [[nodiscard]] bool is_topic() const { return topic_ || lagging_; }
  void for_each_stream(auto visit) const {
    for (const Lane& lane : lanes_) {
      if (lane.stream) visit(*lane.stream);
    }
  }
  void send_unsent();
  void send(Parcel parcel);

  Conduit& conduit_;
  int replica_;
  bool topic_;
  bool lagging_ = false;  ///< What it holds comes from a topic, so it stays one until it has drained.
  bool blocked_ = false;  ///< It is in line for room in an inbox.
  ParcelStore unsent_;
  Dealer dealer_;
  boost::container::small_vector<Lane, 1> lanes_;
};

}  // namespace mscsim::records
