#include "runtime/records/worker.hpp"

#include <algorithm>

#include "runtime/records/stage.hpp"

namespace mscsim::records {
namespace {

/// So that ten times a selectivity of 0.1 is a whole record.
constexpr double selectivity_rounding = 1e-9;

}  // namespace

Worker::Worker(Context& context, Stage& stage, int index)
    : context_(context),
      stage_(stage),
      index_(index),
      selectivity_(stage.op().spec->selectivity),
      load_factor_(stage.op().load_factors[index]),
      flops_per_work_(context.world.infrastructure.flops_per_work(stage.replicas()[index].node)),
      node_(context.usage.nodes[stage.replicas()[index].node]),
      execution_(context.scheduler, *this, stage.replicas()[index].node, stage.replicas()[index].node),
      owed_(static_cast<double>(index) / count_of(stage.replicas())),
      sway_(owed_) {}

Worker::~Worker() {
  if (state_ == State::serving) node_.end(context_.scheduler.now());
}

void Worker::attach() {
  double brokered_out = 0;
  outlets_.clear();
  for (Conduit* conduit : stage_.outputs()) {
    outlets_.push_back(&conduit->outlet(index_));
    outlets_.back()->writer = this;
    brokered_out += conduit->brokered_from(index_) * selectivity_;
  }
  feeds_.clear();
  for (Conduit* conduit : stage_.inputs()) {
    const double cost = context_.world.experiment.platform.broker.cost * (conduit->brokered_to(index_) + brokered_out);
    feeds_.push_back({conduit, &conduit->inbox(index_), cost, turn_});
    feeds_.back().inbox->reader = this;
  }
}

void Worker::halt() {
  if (state_ == State::serving) {
    execution_.stop();
    node_.end(context_.scheduler.now());
    parcel_from_->put_back(index_, parcel_);
  }
  if (state_ == State::served) emit(&Outlet::store);
  state_ = State::idle;
}

void Worker::step() {
  while (state_ != State::serving) {
    if (state_ == State::served) {
      if (backed_up()) return;
      emit(&Outlet::write);
    }
    Feed* feed = stage_.paused() ? nullptr : next_feed();
    if (feed == nullptr) return;
    serve(*feed);
  }
}

bool Worker::backed_up() const { return std::ranges::any_of(outlets_, &Outlet::backed_up); }

Worker::Feed* Worker::next_feed() {
  Feed* next = nullptr;
  for (Feed& feed : feeds_) {
    if (!feed.inbox->parcels.empty() && (next == nullptr || feed.turn < next->turn)) next = &feed;
  }
  return next;
}

void Worker::serve(Feed& feed) {
  parcel_ = feed.conduit->take(index_);
  parcel_from_ = feed.conduit;
  turn_ = std::max(turn_, feed.turn);
  feed.turn = turn_ + parcel_.records;
  work_ = stage_.draw_work(parcel_) * load_factor_ + feed.broker_cost * parcel_.records;
  if (work_ > 0) {
    state_ = State::serving;
    node_.begin(context_.scheduler.now());
    execution_.start(work_ * flops_per_work_);
  } else {
    state_ = State::served;
    stage_.count(parcel_, 0);
  }
}

void Worker::completed() {
  node_.end(context_.scheduler.now());
  state_ = State::served;
  stage_.count(parcel_, work_);
}

void Worker::emit(void (Outlet::*hand_over)(Parcel)) {
  state_ = State::idle;
  owed_ += parcel_.records * selectivity_;
  if (stage_.mixed()) owed_ += sway_.advance(parcel_.records * std::abs(selectivity_ - std::round(selectivity_)));
  parcel_.records = std::floor(owed_ + selectivity_rounding);
  owed_ -= parcel_.records;
  if (parcel_.records == 0) return;
  for (Outlet* outlet : outlets_) (outlet->*hand_over)(parcel_);
}

}  // namespace mscsim::records
