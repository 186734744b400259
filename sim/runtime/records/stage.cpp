#include "runtime/records/stage.hpp"

#include <algorithm>
#include <ranges>

namespace mscsim::records {

Stage::Stage(Context& context, OperatorId id, std::vector<Stage*> producers)
    : context_(context),
      cost_(context.world.graph[id].spec->cost),
      service_(context.world.graph[id].spec->service),
      random_(context.world.experiment.seed, "service of " + context.world.graph[id].name),
      id_(id),
      op_(context.world.graph[id]),
      producers_(std::move(producers)) {
  const RunningOperator& op = op_;
  if (op.is_source()) {
    intake_ = std::make_unique<Intake>(context, op);
    inputs_.push_back(&intake_->exchange());
  }
  for (int i = 0; i < count_of(producers_); ++i) {
    inputs_.push_back(edges_.emplace_back(std::make_unique<Exchange>(context, op.inputs[i])).get());
    producers_[i]->outputs_.push_back(inputs_.back());
    producers_[i]->consumers_.push_back(this);
  }
  if (op.spec->cost_exponent != 1) input_rate_ = std::make_unique<InputRate>(context, ancestors());
  if (op.spec->window.stated()) {
    std::vector<const Stage*> upstream;
    for (const InputRate::Ancestor& ancestor : ancestors()) upstream.push_back(ancestor.stage);
    windows_ = std::make_unique<Windows>(context, *this, std::move(upstream));
  }
  redeploy();
}

Stage::~Stage() {
  count_replayed(replay_so_far());
  for (int i = 0; i < count_of(producers_); ++i) {
    std::erase(producers_[i]->outputs_, inputs_[i]);
    std::erase(producers_[i]->consumers_, this);
  }
  for (Stage* producer : producers_) producer->attach_workers();
}

std::vector<InputRate::Ancestor> Stage::ancestors() const {
  std::vector<InputRate::Ancestor> found;
  const auto find = [&](const Stage* stage) { return std::ranges::find(found, stage, &InputRate::Ancestor::stage); };
  const auto visit = [&](const auto& self, const Stage* stage) -> void {
    if (find(stage) != found.end()) return;
    for (const Stage* producer : stage->producers_) self(self, producer);
    found.push_back({stage, stage == this ? 1.0 : 0.0});
  };
  visit(visit, this);
  for (const auto& [stage, gain] : found | std::views::reverse) {
    for (const Stage* producer : stage->producers_)
      find(producer)->gain += gain * producer->op_.steady->selectivity *
                              copies(stage->op_.input_from(producer->id_).partitioning, count_of(stage->op_.replicas));
  }
  std::erase_if(found, [](const InputRate::Ancestor& ancestor) { return ancestor.gain == 0; });
  return found;
}

void Stage::redeploy() {
  halt_workers();
  workers_.clear();
  replicas_ = op_.replicas;
  for (int i = 0; i < count_of(replicas_); ++i) workers_.push_back(std::make_unique<Worker>(context_, *this, i));
  connect_inputs();
  for (int i = 0; i < count_of(outputs_); ++i) outputs_[i]->connect(replicas_, consumers_[i]->replicas_);
  attach_workers();
  for (Stage* neighbour : producers_) neighbour->attach_workers();
  for (Stage* neighbour : consumers_) neighbour->attach_workers();
  follow_pause();
}

void Stage::connect_inputs() {
  for (int i = 0; i < count_of(producers_); ++i) inputs_[i]->connect(producers_[i]->replicas_, replicas_);
  if (intake_) intake_->connect(op_);
}

void Stage::attach_workers() {
  for (const auto& worker : workers_) worker->attach();
}

void Stage::halt_workers() {
  for (const auto& worker : workers_) worker->halt();
}

void Stage::follow_pause() {
  paused_ = op_.paused;
  if (paused_) halt_workers();
  for (Exchange* input : inputs_) input->set_open(!paused_);
  unsaved_.restart(context_.world.agenda.now(), context_.world.experiment.platform.checkpoint, work_);
}

void Stage::begin_replay(const std::vector<double>& work, Agenda::Action on_done) {
  on_replayed_ = std::move(on_done);
  for (int replica = 0; replica < count_of(work); ++replica) {
    if (work[replica] == 0) continue;
    workers_[replica]->replay(work[replica]);
    ++replaying_;
  }
  if (replaying_ == 0) replay_report_.set(context_.world.agenda, context_.world.agenda.now(), on_replayed_);
}

void Stage::cancel_replay() {
  replay_report_.cancel();
  if (std::exchange(replaying_, 0) > 0) halt_workers();
}

void Stage::count_replayed(double work) {
  replayed_ += work;
  context_.usage.totals.work += work;
}

void Stage::replica_recovered() {
  if (--replaying_ == 0) replay_report_.set(context_.world.agenda, agenda_time(context_.scheduler.now()), on_replayed_);
}

double Stage::replay_so_far() const {
  double work = 0;
  for (int replica = 0; replica < count_of(workers_) && replaying_ > 0; ++replica)
    work += workers_[replica]->replay_so_far();
  return work;
}

void Stage::audit() {
  for (const auto& worker : workers_) worker->audit();
  starved_ = false;
  for (Exchange* input : inputs_) starved_ = input->take_starved() || starved_;
}

bool Stage::filled_a_core(double period) const {
  return std::ranges::any_of(workers_, [&](const auto& worker) { return worker->filled_its_core(period); });
}

void Stage::drop_offered_before(double time) {
  if (intake_) intake_->drop_offered_before(time);
  for (Exchange* input : inputs_) input->drop_lag_offered_before(time);
}

void Stage::plan_flow() {
  const Operator& spec = *op_.steady;
  most_rate_ = infinity;
  for (int i = 0; i < count_of(replicas_) && spec.cost > 0; ++i) {
    const double cost = spec.cost * replicas_[i].share * op_.load_factors[i];
    most_rate_ = std::min(most_rate_, std::pow(op_.tasks[i].speed / cost, 1 / spec.cost_exponent));
  }
  for (int i = 0; i < count_of(outputs_) && spec.selectivity > 0; ++i) {
    if (outputs_[i]->is_topic()) continue;
    most_rate_ = std::min(most_rate_, std::min(outputs_[i]->link_limit(), consumers_[i]->most_rate_) /
                                          spec.selectivity / outputs_[i]->copies());
  }
  for (Exchange* input : inputs_) input->allow_rate(most_rate_);
  if (input_rate_) input_rate_->restart(most_rate_);
}

void Stage::plan_mixing() {
  mixed_ = producers_.size() > 1 || std::ranges::any_of(producers_, [](const Stage* producer) {
             return producer->mixed_ || producer->replicas_.size() > 1 || producer->op_.spec->selectivity > 1;
           });
  for (Exchange* output : outputs_) output->set_mixed(mixed_);
}

void Stage::plan_batches(const StageOf& stage_of) {
  const MicroBatch& settings = context_.world.experiment.platform.engines[replicas_[0].engine].micro_batch;
  if (settings.stated() && (intake_ || std::ranges::any_of(inputs_, &Exchange::is_topic))) {
    if (!trigger_ || !trigger_->has(settings))
      trigger_ = std::make_unique<Trigger>(context_, *this, settings, stage_of);
    trigger_->follow();
  } else if (std::exchange(trigger_, nullptr)) {
    for (Exchange* input : inputs_) input->set_gated(false);
  }
}

void Stage::wake_all() {
  if (windows_) context_.scheduler.wake(*windows_);
  for (Exchange* input : inputs_) input->wake_all();
  for (const auto& worker : workers_) context_.scheduler.wake(*worker);
}

void Stage::add_observer(SinkObserver& observer) {
  observers_.push_back(&observer);
  observed_ = true;
}

void Stage::remove_observer(SinkObserver& observer) {
  observers_.erase(std::ranges::find(observers_, &observer));
  observed_ = !observers_.empty();
}

double Stage::draw_work(const Batch& batch) {
  if (cost_ == 0) return 0;
  const double units = service_ == Service::exponential ? erlang(random_, batch.records) : batch.records;
  if (!input_rate_) return cost_ * units;
  const double rate = input_rate_->serving(batch);
  return op_.spec->load_at(rate) / rate * units;
}

void Stage::count(const Batch& batch, double work) {
  const double now = context_.scheduler.now();
  unsaved_.advance(now, {now, work_});
  processed_ += batch.records;
  work_ += work;
  context_.usage.totals.work += work;
  if (!observed_) return;
  for (SinkObserver* observer : observers_) observer->processed(batch, now);
}

void Stage::trace(Footprint& footprint, bool ends) const {
  footprint.add(cost_);
  if (service_ == Service::exponential) footprint.add(random_);
  if (!observed_ || (!ends && !is_free())) return;
  footprint.add(observers_);
  for (const SinkObserver* observer : observers_) observer->trace(footprint);
}

OperatorCounters Stage::counters(double now) const {
  OperatorCounters counters{.processed = processed_, .work = work_, .backlog = lag(0)};
  for (const Exchange* input : inputs_) counters.topic_in += input->written_to_topic();
  if (intake_) {
    intake_->catch_up(now);
    counters.offered = intake_->offered();
    counters.processed = intake_->admitted();
    counters.backlog = intake_->backlog();
  }
  return counters;
}

double Stage::lag(double offered_since) const {
  double records = 0;
  for (const Exchange* input : inputs_) records += input->lag(offered_since);
  return records;
}

double Stage::oldest() const {
  double time = intake_ ? intake_->oldest() : infinity;
  for (const Exchange* input : inputs_) time = std::min(time, input->oldest());
  for (const auto& worker : workers_) time = std::min(time, worker->oldest());
  return time;
}

double Stage::oldest_unread(double now) const {
  if (intake_) intake_->catch_up(now);
  double time = intake_ ? intake_->oldest() : infinity;
  for (const Exchange* input : inputs_) time = std::min(time, input->oldest_in_topic());
  return time;
}

double Stage::oldest_in_process() const {
  double time = infinity;
  for (const Exchange* input : inputs_) time = std::min(time, input->oldest_in_transit());
  for (const auto& worker : workers_) time = std::min(time, worker->oldest());
  return time;
}

}  // namespace mscsim::records
