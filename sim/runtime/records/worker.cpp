#include "runtime/records/worker.hpp"

#include <algorithm>

#include "runtime/records/stage.hpp"

namespace mscsim::records {
namespace {

/// So that ten times a selectivity of 0.1 is a whole record.
constexpr double selectivity_rounding = 1e-9;

}  // namespace

Worker::Worker(Context& context, Stage& stage, int index)
    : index_(index),
      stage_(stage),
      node_(context.node(replica().node)),
      selectivity_(stage.op().spec->selectivity),
      load_factor_(stage.op().load_factors[index]),
      flops_per_work_(context.world.infrastructure.flops_per_work(replica().node)),
      thread_(Thread::of(context, stage.id(), stage.replicas(), index)),
      owed_(static_cast<double>(index) / count_of(stage.replicas())),
      execution_(context.executor, *this, replica().node, replica().node),
      dither_(owed_) {
  execution_.use(node_.cores);
  execution_.set_speed(node_.meter.core() * flops_per_work_);
  if (thread_) thread_->join(stage.id(), *this);
}

Worker::~Worker() {
  if (executing()) end_execution();
  if (thread_) thread_->leave(*this);
}

const Replica& Worker::replica() const { return stage_.replicas()[index_]; }

void Worker::begin_execution(State state) {
  state_ = state;
  const double now = execution_.now();
  node_.meter.count(now, 1);
  began_at_ = node_.meter.work_of_one(now);
  execution_.start(work_ * flops_per_work_);
}

void Worker::end_execution() {
  unaudited_ += progress();
  node_.meter.count(execution_.now(), -1);
}

void Worker::audit() {
  const double under_way = executing() ? progress() : 0;
  audited_ = std::exchange(unaudited_, -under_way) + under_way;
}

bool Worker::filled_its_core(double period) const {
  if (!node_.meter.has_several_cores() || audited_ == 0) return false;
  double work = thread_ ? 0 : audited_;
  if (thread_) thread_->for_each_worker([&](const Worker& worker) { work += worker.audited_; });
  return work >= saturated_share * node_.meter.core() * period;
}

void Worker::emit_result(const Batch& result) {
  for (OutputBuffer* buffer : buffers_) buffer->write(result);
}

void Worker::attach() {
  double writing = 0;
  buffers_.clear();
  for (Exchange* exchange : stage_.outputs()) {
    buffers_.push_back(&exchange->buffer(index_));
    buffers_.back()->set_writer(*this);
    writing += exchange->writing_work(index_) * selectivity_;
  }
  feeds_.clear();
  for (Exchange* exchange : stage_.inputs()) {
    feeds_.push_back({&exchange->inbox(index_), exchange->reading_work(index_) + writing, turn_});
    feeds_.back().inbox->reader = this;
  }
}

void Worker::halt() {
  if (state_ == State::replaying) stage_.count_replayed(progress());
  if (executing()) {
    execution_.stop();
    end_execution();
  }
  if (state_ == State::serving) feeds_[served_feed_].inbox->put_back(batch_);
  if (state_ == State::served) emit(&OutputBuffer::store);
  replay_work_ = 0;
  state_ = State::idle;
}

void Worker::step() {
  while (!executing()) {
    if (state_ == State::served) {
      if (backed_up()) break;
      emit(&OutputBuffer::write);
    }
    Feed* feed = stage_.paused() ? nullptr : next_feed();
    if (feed == nullptr && replay_work_ == 0) break;
    if (thread_ && !thread_->admits(*this)) return;
    if (replay_work_ > 0) {
      work_ = std::exchange(replay_work_, 0);
      return begin_execution(State::replaying);
    }
    serve(*feed);
  }
  if (thread_ && !executing()) thread_->pass_on();
}

bool Worker::can_go_on() const {
  if (state_ == State::served) return !backed_up();
  const auto has_batch = [](const Feed& feed) { return !feed.inbox->batches.empty(); };
  return replay_work_ > 0 || (!stage_.paused() && std::ranges::any_of(feeds_, has_batch));
}

bool Worker::backed_up() const { return std::ranges::any_of(buffers_, &OutputBuffer::backed_up); }

Worker::Feed* Worker::next_feed() {
  Feed* next = nullptr;
  for (Feed& feed : feeds_) {
    if (!feed.inbox->batches.empty() && (next == nullptr || feed.turn < next->turn)) next = &feed;
  }
  return next;
}

void Worker::serve(Feed& feed) {
  batch_ = feed.inbox->take();
  if (feeds_.size() > 1) {
    served_feed_ = static_cast<int>(&feed - feeds_.data());
    turn_ = std::max(turn_, feed.turn);
    feed.turn = turn_ + batch_.records;
  }
  work_ = stage_.draw_work(batch_) * load_factor_ + feed.broker_cost * batch_.records;
  if (work_ > 0) {
    begin_execution(State::serving);
  } else {
    state_ = State::served;
    stage_.count(batch_, 0);
  }
}

void Worker::completed() {
  end_execution();
  if (state_ == State::replaying) {
    state_ = State::idle;
    stage_.count_replayed(work_);
    return stage_.replica_recovered();
  }
  state_ = State::served;
  stage_.count(batch_, work_);
}

void Worker::emit(void (OutputBuffer::*hand_over)(Batch)) {
  state_ = State::idle;
  if (Windows* windows = stage_.windows()) return windows->add(batch_);
  owed_ += batch_.records * selectivity_;
  if (stage_.mixed()) owed_ += dither_.advance(batch_.records * std::abs(selectivity_ - std::round(selectivity_)));
  batch_.records = std::floor(owed_ + selectivity_rounding);
  owed_ -= batch_.records;
  if (batch_.records == 0) return;
  for (OutputBuffer* buffer : buffers_) (buffer->*hand_over)(batch_);
}

void Worker::trace(Footprint& footprint, bool passes_on) const {
  const bool executes = !stage_.is_free();
  footprint.add(state_, owed_);
  if (executes) {
    execution_.trace(footprint);
    footprint.add(node_);
  }
  stage_.trace(footprint, passes_on);
  if (passes_on) {
    for (const Feed& feed : feeds_) footprint.add(feed.inbox->booked);
  }
  if (executes && !passes_on) return;
  for (const OutputBuffer* buffer : buffers_) buffer->trace(footprint, true);
}

}  // namespace mscsim::records
