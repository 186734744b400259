#pragma once

#include <memory>
#include <optional>

#include "runtime/records/output_buffer.hpp"

namespace mscsim::records {

/// An edge of the running graph: from an output buffer at each producer to an inbox at each consumer.
class Exchange {
 public:
  /// Without an `input` it is the way into a source, from its log. That has no network, and one output buffer
  /// unless each replica reads partitions of its own.
  Exchange(Context& context, const std::optional<Input>& input);

  /// Joins these replicas, and deals out among them the records that it holds. Either side may have none.
  void connect(const Replicas& producers, const Replicas& consumers);
  /// The same for the way into a source.
  void connect_to_log(const RunningOperator& source);
  /// A closed exchange lets nothing more set out for the consumer.
  void set_open(bool open);
  /// Behind a gate, an output buffer sends only what a micro-batch allows it. Only for use within a step.
  void set_gated(bool gated);
  /// Sends what its network buffers hold. Only for use within a step.
  void flush();
  /// Whether credits have held a channel back since the last call.
  bool take_starved();
  void set_mixed(bool mixed) { mixed_ = mixed; }
  void check_links();
  void drop_lag_offered_before(double time);
  /// Lets enough records propagate for the consumer to take `rate` a second, if the links can carry as many.
  void allow_rate(double rate);
  /// Wakes its output buffers and streams, to look afresh at what they can do.
  void wake_all();

  [[nodiscard]] int buffers() const { return count_of(buffers_); }
  [[nodiscard]] OutputBuffer& buffer(int producer) { return *buffers_[producer]; }
  [[nodiscard]] Inbox& inbox(int consumer) { return inboxes_[consumer]; }

  [[nodiscard]] bool is_topic() const;
  /// The most records a second that its links could carry if they had nothing else to do.
  [[nodiscard]] double link_limit() const { return link_limit_; }
  /// The work units that a replica spends on the broker for each of its records on this edge.
  [[nodiscard]] double writing_work(int producer) const;
  [[nodiscard]] double reading_work(int consumer) const;
  [[nodiscard]] double lag(double offered_since) const;
  [[nodiscard]] double written_to_topic() const { return written_to_topic_; }
  /// When the oldest record that waits in it was offered; infinity if there is none.
  [[nodiscard]] double oldest() const;
  /// The same for those that are on their way to the consumer, on the wire too, and for those in its topic.
  [[nodiscard]] double oldest_in_transit() const;
  [[nodiscard]] double oldest_in_topic() const;
  /// Calls `visit(link)` for each link that its streams take.
  void for_each_link(const std::function<void(int)>& visit) const;
  [[nodiscard]] int copies() const { return input_ ? physical().copies() : 1; }

 private:
  friend class OutputBuffer;
  [[nodiscard]] physical::Exchange physical() const {
    return {context_.world.experiment.platform, input_.value(), producers_, consumers_};
  }
  void make_buffers();
  void gather();
  void deal();
  void survey_paths();
  [[nodiscard]] double handover_delay(int producer, int consumer) const;

  Context& context_;
  double batch_size_;
  bool open_ = true;
  bool gated_ = false;
  bool topic_ = false;
  bool buffered_ = false;  ///< Its producers have network buffers.
  bool mixed_ = false;     ///< Its producer is.
  std::vector<Inbox> inboxes_;
  std::optional<Input> input_;
  Replicas producers_;
  Replicas consumers_;
  bool reads_partitions_ = false;
  std::vector<double> entry_delays_;  ///< By replica of a source.
  std::vector<std::unique_ptr<OutputBuffer>> buffers_;
  BatchStore unsent_;  ///< Held here while the producer has no replica,
  BatchStore landed_;  ///< and while the consumer has none.
  bool unsent_is_lag_ = false;
  double link_limit_ = infinity;
  double written_to_topic_ = 0;
  double written_when_gathered_ = 0;
};

}  // namespace mscsim::records
