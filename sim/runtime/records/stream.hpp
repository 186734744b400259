#pragma once

#include "runtime/records/context.hpp"
#include "runtime/records/inbox.hpp"

namespace mscsim::records {

/// Carries batches from one node to a replica on another. They take the links one after the other, and then
/// propagate side by side.
class alignas(cache_line) Stream : public Process {
 public:
  Stream(Context& context, const Replica& from, const Replica& to, double record_size, Inbox& inbox, Sender sender);

  void send(Batch batch);
  /// Takes the path as it is now. It gives up the batch on the wire if a link is down or the links are others, and
  /// sends it again, whole, once it can.
  void check_links();
  /// Empties the stream: batches that have left land at once, with their full latency, and the rest are returned.
  Queue<Batch> dissolve();
  [[nodiscard]] const Path& path() const { return path_; }
  /// When the oldest record that waits for the links was offered; infinity if there is none.
  [[nodiscard]] double oldest() const { return waiting_.empty() ? infinity : waiting_.front().offered; }

  /// The same for all that it carries.
  [[nodiscard]] double oldest_carried() const { return flights_.empty() ? oldest() : flights_.front().batch.offered; }

  void step() override;
  void trace(Footprint& footprint, bool passes_on) const override;
  void completed() override;

 private:
  struct Flight {
    Batch batch;
    double lands;
  };
  void launch();

  bool sending_ = false;
  bool cut_ = false;
  Context& context_;
  Inbox& inbox_;
  Sender sender_;
  Alarm landing_;
  Queue<Flight> flights_;
  boost::container::small_vector<LinkUsage*, 3> links_;
  double record_size_;
  physical::Traffic traffic_;  ///< Of one record.
  double last_landing_ = 0;
  Queue<Batch> waiting_;  ///< The first is on the wire while `sending_`.
  Activity wire_;
  Path path_;
  Replica from_;
  Replica to_;
};

/// Whether every link of a path carries bytes.
bool is_up(const Infrastructure& infrastructure, const Path& path);

}  // namespace mscsim::records
