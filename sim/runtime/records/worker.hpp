#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "runtime/records/exchange.hpp"
#include "runtime/records/thread.hpp"

namespace mscsim::records {

class Stage;

/// A replica. It serves one batch at a time, and may serve the next while the results of the last wait for room.
class alignas(cache_line) Worker : public Process {
 public:
  Worker(Context& context, Stage& stage, int index);
  ~Worker() override;

  /// Takes its ends of the stage's exchanges, which must have been connected to its replicas.
  void attach();
  /// Puts back the batch in service, to be served again from the start, and hands over its results. Ends a replay.
  void halt();
  /// Does this much work before it takes another batch, and then tells its stage.
  void replay(double work) { replay_work_ = work; }
  /// Hands over a window's result. Only for use within a step.
  void emit_result(const Batch& result);
  /// What it has done of a replay that is under way.
  [[nodiscard]] double replay_so_far() const { return state_ == State::replaying ? progress() : 0; }
  /// Notes the work that it has done since the last call.
  void audit();
  /// Whether it is in one of several cores' threads, and that has done all that a core can in the `period` audited.
  [[nodiscard]] bool filled_its_core(double period) const;
  [[nodiscard]] double audited_work() const { return audited_; }
  [[nodiscard]] bool executing() const { return state_ == State::serving || state_ == State::replaying; }
  /// Whether it has something to do as soon as it has its thread.
  [[nodiscard]] bool can_go_on() const;
  /// When the oldest record that it holds was offered; infinity if there is none.
  [[nodiscard]] double oldest() const {
    return state_ == State::serving || state_ == State::served ? batch_.offered : infinity;
  }

  void step() override;
  void trace(Footprint& footprint, bool passes_on) const override;
  void completed() override;

 private:
  enum class State : std::uint8_t { idle, serving, served, replaying };
  struct Feed {
    Inbox* inbox;
    double broker_cost;  ///< Work units a record, to read it from the broker and to write its results there.
    double turn;         ///< Records taken from it, brought forward while it had none to give.
  };
  [[nodiscard]] const Replica& replica() const;
  [[nodiscard]] bool backed_up() const;
  /// The work of the execution that is under way, so far.
  [[nodiscard]] double progress() const { return node_.meter.work_of_one(execution_.now()) - began_at_; }
  void begin_execution(State state);
  void end_execution();
  Feed* next_feed();
  void serve(Feed& feed);
  void emit(void (OutputBuffer::*hand_over)(Batch));

  State state_ = State::idle;
  int index_;
  Stage& stage_;
  NodeUsage& node_;
  double selectivity_;
  double load_factor_;
  double flops_per_work_;
  boost::container::small_vector<Feed, 1> feeds_;
  boost::container::small_vector<OutputBuffer*, 1> buffers_;
  Batch batch_;
  double work_ = 0;
  double began_at_ = 0;             ///< By its node's `work_of_one`.
  double unaudited_ = 0;            ///< Work since the last audit, without that of the execution under way.
  double replay_work_ = 0;          ///< What it must do before it takes another batch.
  std::shared_ptr<Thread> thread_;  ///< Null if it has one of its own.
  double owed_;                     ///< The fraction of an output record that selectivity has left over.
  Activity execution_;
  // What every record needs is above, on five cache lines.
  double turn_ = 0;
  int served_feed_ = 0;  ///< Where `batch_` has come from.
  Dither dither_;
  double audited_ = 0;
};

}  // namespace mscsim::records
