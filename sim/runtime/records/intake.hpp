#pragma once

#include <functional>
#include <list>

#include "runtime/records/arrivals.hpp"
#include "runtime/records/exchange.hpp"

namespace mscsim::records {

/// A source's replayable log, which admits the oldest record whenever the source has room for it. With
/// partitions, records are dealt to those in turn, and each replica admits the oldest of its own.
class alignas(cache_line) Intake : public Process {
 public:
  /// One application's view of the log: the records from number `first` on.
  struct Reader {
    double first = 0;
    double since = 0;  ///< When it came.
    double lost = 0;
    std::function<void(double now)> on_backlog;  ///< Called just before its backlog shrinks.
  };

  Intake(Context& context, const RunningOperator& source);

  [[nodiscard]] Exchange& exchange() { return exchange_; }
  /// Joins it to the source's replicas.
  void connect(const RunningOperator& source);
  void reschedule(const RateSchedule& schedule, double now);
  Reader& add_reader(double now, std::function<void(double)> on_backlog);
  void remove_reader(const Reader& reader);
  void drop_offered_before(double time);

  /// Brings the counters below up to `now`. Records are offered and expire by the clock alone, so this changes no
  /// result.
  void catch_up(double now);
  [[nodiscard]] double offered() const { return newest_.passed(); }
  [[nodiscard]] double admitted() const { return oldest_.passed() - dropped_ - in_partitions_; }
  [[nodiscard]] double backlog() const { return newest_.passed() - oldest_.passed() + in_partitions_; }
  /// The part of it that leaves by one of its exchange's output buffers.
  [[nodiscard]] double backlog_at(int buffer) const;
  /// When the oldest record of the backlog was offered; infinity if there is none.
  [[nodiscard]] double oldest() const;

  void step() override;
  void trace(Footprint& footprint, bool passes_on) const override;

 private:
  /// Deals what has been offered to its partitions, and drops what has expired.
  void tend_log(double now);
  void admit_from_partitions(double now);

  Context& context_;
  Alarm next_arrival_;
  double retention_;
  OutputBuffer* entrance_ = nullptr;    ///< The first of its exchange's.
  std::vector<BatchStore> partitions_;  ///< Empty unless there are several.
  ArrivalCursor oldest_;                ///< The first record neither admitted, lost, nor in a partition.
  // What every record needs is above, on four cache lines.
  ArrivalCursor newest_;  ///< The first not yet offered, as of the last `catch_up`.
  double dropped_ = 0;
  std::list<Reader> readers_;
  int replicas_ = 1;
  std::size_t next_partition_ = 0;
  double in_partitions_ = 0;
  Exchange exchange_;
};

}  // namespace mscsim::records
