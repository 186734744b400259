#pragma once

#include "runtime/records/input_rate.hpp"
#include "runtime/records/intake.hpp"
#include "runtime/records/trigger.hpp"
#include "runtime/records/windows.hpp"
#include "runtime/records/worker.hpp"
#include "runtime/unsaved_work.hpp"

namespace mscsim::records {

/// Is told of every batch that an operator has processed.
class SinkObserver {
 public:
  virtual ~SinkObserver() = default;
  virtual void processed(const Batch& batch, double now) = 0;
  virtual void trace(Footprint& footprint) const = 0;
};

/// A running operator: its workers, and the exchanges into them.
class alignas(cache_line) Stage {
 public:
  /// `producers` has a stage for each of the operator's inputs. They must outlive it.
  Stage(Context& context, OperatorId id, std::vector<Stage*> producers);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// These follow a change to the running operator.
  void redeploy();
  void follow_pause();
  /// As in DataPlane.
  void begin_replay(const std::vector<double>& work, Agenda::Action on_done);
  void cancel_replay();
  /// Drops from its backlog and its topics.
  void drop_offered_before(double time);

  /// Works out the most that it could take a second, and tells its inputs. Its consumers must have done so.
  void plan_flow();
  /// Works out whether it is `mixed`. Its producers must have done so.
  void plan_mixing();
  /// Starts, follows or ends the micro-batches that begin at it.
  void plan_batches(const StageOf& stage_of);
  void wake_all();

  /// The work units that a batch costs, before engines and sites have their say.
  double draw_work(const Batch& batch);
  void count(const Batch& batch, double work);
  void count_replayed(double work);
  /// Adds what `draw_work` touches, and what `count` does if a batch `ends` here.
  void trace(Footprint& footprint, bool ends) const;
  /// One of its workers has finished its replay.
  void replica_recovered();
  /// Hands a window's result to the replica whose turn it is.
  void emit_result(int turn, const Batch& result) { workers_[turn % workers_.size()]->emit_result(result); }
  /// Notes what its workers have done, and whether credits have held its inputs back, since the last call.
  void audit();
  /// These three tell of the last audit. All stages must have had it.
  [[nodiscard]] bool filled_a_core(double period) const;
  [[nodiscard]] bool was_starved() const { return starved_; }
  [[nodiscard]] bool worked_at(int replica) const { return workers_[replica]->audited_work() > 0; }
  void add_observer(SinkObserver& observer);
  void remove_observer(SinkObserver& observer);

  [[nodiscard]] OperatorId id() const { return id_; }
  [[nodiscard]] const std::vector<Stage*>& producers() const { return producers_; }
  /// Null unless it has a window.
  [[nodiscard]] Windows* windows() const { return windows_.get(); }
  [[nodiscard]] const RunningOperator& op() const { return op_; }
  [[nodiscard]] const Replicas& replicas() const { return replicas_; }
  [[nodiscard]] bool is_free() const { return cost_ == 0; }
  [[nodiscard]] bool paused() const { return paused_; }
  /// Whether its records differ in how they came: by a join, from several replicas, or as parts of a train.
  [[nodiscard]] bool mixed() const { return mixed_; }
  [[nodiscard]] const std::vector<Exchange*>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Exchange*>& outputs() const { return outputs_; }
  /// Null unless it is a source.
  [[nodiscard]] Intake* intake() const { return intake_.get(); }
  [[nodiscard]] double processed() const { return processed_; }
  /// On records and on replays.
  [[nodiscard]] double work() const { return work_ + replayed_ + replay_so_far(); }
  [[nodiscard]] double replay_so_far() const;
  [[nodiscard]] double unsaved_work(double now) const { return unsaved_.at(now, {now, work_}); }
  [[nodiscard]] OperatorCounters counters(double now) const;
  /// Records in the topics that it reads.
  [[nodiscard]] double lag(double offered_since) const;
  /// When the oldest record that waits for it, or is in it, was offered; infinity if there is none.
  [[nodiscard]] double oldest() const;
  /// The same in two parts: for what it has yet to read from its log and topics, of which `now` may be in the past,
  [[nodiscard]] double oldest_unread(double now) const;
  /// and for what is on its way to it or in it.
  [[nodiscard]] double oldest_in_process() const;

 private:
  [[nodiscard]] std::vector<InputRate::Ancestor> ancestors() const;
  void connect_inputs();
  void attach_workers();
  void halt_workers();

  Context& context_;
  double cost_;
  Service service_;
  bool paused_ = false;
  bool mixed_ = false;
  bool observed_ = false;
  std::unique_ptr<InputRate> input_rate_;  ///< Only if its cost depends on it.
  std::unique_ptr<Windows> windows_;
  double processed_ = 0;
  double work_ = 0;
  UnsavedWork unsaved_;
  // What every record needs is above, on one cache line, and what some need is on the next.
  Random random_;
  boost::container::small_vector<SinkObserver*, 1> observers_;

  OperatorId id_;
  const RunningOperator& op_;
  std::vector<Stage*> producers_;
  std::vector<Stage*> consumers_;  ///< One for each of `outputs_`.
  std::unique_ptr<Intake> intake_;
  std::vector<std::unique_ptr<Exchange>> edges_;
  std::vector<Exchange*> inputs_;  ///< `edges_`, or the exchange of `intake_`.
  std::vector<Exchange*> outputs_;
  Replicas replicas_;  ///< A copy, since the graph may change several operators before the plane hears of the first.
  std::vector<std::unique_ptr<Worker>> workers_;
  std::unique_ptr<Trigger> trigger_;
  bool starved_ = false;
  double most_rate_ = infinity;
  double replayed_ = 0;
  int replaying_ = 0;  ///< Workers.
  Agenda::Action on_replayed_;
  Appointment replay_report_;
};

}  // namespace mscsim::records
