#include "runtime/records/stage.hpp"

#include <algorithm>

namespace mscsim::records {
namespace {

/// With a `cost_exponent`, a record's cost depends on the operator's rate over about this many parcels.
constexpr double rate_memory_parcels = 128;

}  // namespace

Stage::Stage(Context& context, const RunningOperator& op, std::vector<Stage*> producers)
    : context_(context),
      op_(op),
      producers_(std::move(producers)),
      random_(context.world.experiment.seed, "service of " + op.name),
      expected_rate_(op.rate ? op.rate->rate_at(op.started) : 0) {
  if (op.is_source()) {
    intake_ = std::make_unique<Intake>(context, op);
    inputs_.push_back(&intake_->conduit());
  }
  for (int i = 0; i < count_of(producers_); ++i) {
    inputs_.push_back(edges_.emplace_back(std::make_unique<Conduit>(context, op.inputs[i])).get());
    producers_[i]->outputs_.push_back(inputs_.back());
    producers_[i]->consumers_.push_back(this);
    expected_rate_ += producers_[i]->expected_rate_ * producers_[i]->op_.spec->selectivity;
  }
  if (expected_rate_ > 0) mean_gap_s_ = 1 / expected_rate_;
  redeploy();
}

Stage::~Stage() {
  for (int i = 0; i < count_of(producers_); ++i) {
    std::erase(producers_[i]->outputs_, inputs_[i]);
    std::erase(producers_[i]->consumers_, this);
  }
  for (Stage* producer : producers_) producer->attach_workers();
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
  if (!intake_) return;
  intake_->conduit().connect({Replica{}}, replicas_);
  intake_->conduit().outlet(0).writer = intake_.get();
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
  for (Conduit* input : inputs_) input->set_open(!paused_);
  last_served_ = context_.scheduler.now();
}

void Stage::drop_offered_before(double time) {
  if (intake_) intake_->drop_offered_before(time);
  for (Conduit* input : inputs_) input->drop_lag_offered_before(time);
}

void Stage::plan_flow() {
  const Operator& spec = *op_.spec;
  most_rate_ = infinity;
  for (int i = 0; i < count_of(replicas_) && spec.cost > 0; ++i) {
    const double cost = spec.cost * replicas_[i].share * op_.load_factors[i];
    most_rate_ =
        std::min(most_rate_, std::pow(context_.world.experiment.platform.capacity / cost, 1 / spec.cost_exponent));
  }
  for (int i = 0; i < count_of(outputs_) && spec.selectivity > 0; ++i) {
    if (outputs_[i]->is_topic()) continue;
    most_rate_ =
        std::min(most_rate_, std::min(outputs_[i]->link_limit(), consumers_[i]->most_rate_) / spec.selectivity);
  }
  for (Conduit* input : inputs_) input->allow_rate(most_rate_);
}

void Stage::wake_all() {
  for (Conduit* input : inputs_) input->wake_all();
  for (const auto& worker : workers_) context_.scheduler.wake(*worker);
}

double Stage::draw_work(double records) {
  const Operator& spec = *op_.spec;
  if (spec.cost == 0) return 0;
  const double units = spec.service == Service::exponential ? erlang(random_, records) : records;
  if (spec.cost_exponent == 1) return spec.cost * units;
  const double now = context_.scheduler.now();
  mean_gap_s_ += ((now - std::exchange(last_served_, now)) / records - mean_gap_s_) / rate_memory_parcels;
  return spec.load_at(1 / mean_gap_s_) * mean_gap_s_ * units;
}

void Stage::count(const Parcel& parcel, double work) {
  processed_ += parcel.records;
  work_ += work;
  context_.usage.totals.work += work;
  for (SinkObserver* observer : observers_) observer->processed(parcel, context_.scheduler.now());
}

OperatorCounters Stage::counters(double now) const {
  OperatorCounters counters{.processed = processed_, .work = work_, .backlog = lag(0)};
  for (const Conduit* input : inputs_) counters.topic_in += input->written_to_topic();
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
  for (const Conduit* input : inputs_) records += input->lag(offered_since);
  return records;
}

double Stage::oldest() const {
  double time = intake_ ? intake_->oldest() : infinity;
  for (const Conduit* input : inputs_) time = std::min(time, input->oldest());
  for (const auto& worker : workers_) time = std::min(time, worker->oldest());
  return time;
}

}  // namespace mscsim::records
