#include "runtime/records/executor.hpp"

#include <algorithm>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Exec.hpp>

namespace mscsim::records {

namespace s4u = simgrid::s4u;

/// SimGrid asks each of its models for its next event before the clock moves, and updates them in turn afterwards. This
/// one comes last, and so sees what has ended in the others. It cannot be removed, so it outlives its executor.
class Executor::Model final : public simgrid::kernel::resource::Model {
 public:
  explicit Model(Executor& owner) : simgrid::kernel::resource::Model("records"), executor(&owner) {}

  double next_occurring_event(double clock) override {
    const double time = executor == nullptr ? infinity : executor->next_call();
    return time == infinity ? no_event : std::max(0.0, time - clock);
  }
  void update_actions_state(double clock, double /*elapsed*/) override {
    if (executor != nullptr) executor->advance(clock);
  }

  Executor* executor;
  const std::vector<simgrid::kernel::resource::Model*> others = s4u::Engine::get_instance()->get_all_models();
};

Executor::Executor(Scheduler& scheduler, Infrastructure& infrastructure, const Agenda& agenda)
    : scheduler_(scheduler), infrastructure_(infrastructure), agenda_(agenda), model_(std::make_shared<Model>(*this)) {
  s4u::Engine::get_instance()->add_model(model_);
}

Executor::~Executor() { model_->executor = nullptr; }

void Executor::advance(double clock) {
  if (clock < scheduler_.now()) return;
  collect_completions(clock);
  // The clock may pass an alarm by a rounding error, which must not shift what follows.
  while (scheduler_.next_alarm() <= clock) scheduler_.run_at(scheduler_.next_alarm());
  scheduler_.run_at(clock);
  share_crowded();
  if (!simgrid_is_idle()) return;
  while (crowded_.empty() && scheduler_.next_alarm() < agenda_.quiet_until())
    scheduler_.run_at(scheduler_.next_alarm());
}

void Executor::collect_completions(double clock) {
  for (auto* model : model_->others) {
    for (KernelAction& action : *model->get_finished_action_set()) {
      const auto borrower = borrowers_.find(&action);
      if (borrower != borrowers_.end()) borrower->second->set(clock);
    }
  }
}

void Executor::share_crowded() {
  for (Resource* resource : crowded_) {
    while (resource->room_ < 0 && !resource->unhindered_.empty()) resource->unhindered_.front()->hand_to_simgrid();
  }
  crowded_.clear();
}

bool Executor::simgrid_is_idle() const {
  return std::ranges::all_of(model_->others, [](auto* model) {
    return model->get_started_action_set()->empty() && model->get_finished_action_set()->empty();
  });
}

KernelAction* Executor::lend(Ends ends, Activity& activity) {
  std::vector<KernelAction*>& spare = spare_[ends];
  const auto start = [&]() -> s4u::ActivityPtr {
    const auto [from, to, detour] = ends;
    if (from != to) return infrastructure_.send(from, to, detour, 1);
    return s4u::Exec::init()->set_flops_amount(1)->set_host(infrastructure_.host(from))->start();
  };
  if (spare.empty()) spare.push_back(make_action(start));
  KernelAction* action = spare.back();
  spare.pop_back();
  borrowers_[action] = &activity;
  return action;
}

void Executor::take_back(Ends ends, KernelAction* action) {
  borrowers_.erase(action);
  spare_[ends].push_back(action);
}

void Activity::reroute(int detour) {
  stop();
  resources_.clear();
  if (action_ != nullptr) executor_.take_back(ends_, std::exchange(action_, nullptr));
  std::get<int>(ends_) = detour;
}

void Activity::set_speed(double speed) {
  if (speed == speed_) return;
  if (state_ == State::unhindered) set(now() + remaining() / speed);
  if (state_ == State::shared) action_->set_bound(speed);
  speed_ = speed;
}

void Activity::start(double amount) {
  state_ = State::unhindered;
  set(now() + amount / speed_);
  for (Resource* resource : resources_) {
    executor_.occupy(*resource);
    resource->unhindered_.push_back(this);
  }
}

void Activity::stop() {
  if (state_ == State::idle) return;
  set(infinity);
  if (state_ == State::shared) {
    rest(*action_);
  } else {
    leave_unhindered();
  }
  for (Resource* resource : resources_) Executor::vacate(*resource);
  state_ = State::idle;
}

void Activity::leave_unhindered() {
  for (Resource* resource : resources_) {
    *std::ranges::find(resource->unhindered_, this) = resource->unhindered_.back();
    resource->unhindered_.pop_back();
  }
}

void Activity::ring() {
  stop();
  owner().completed();
  Alarm::ring();
}

void Activity::hand_to_simgrid() {
  state_ = State::shared;
  leave_unhindered();
  if (action_ == nullptr) action_ = executor_.lend(ends_, *this);
  restart(*action_, remaining(), speed_);
  set(infinity);
}

}  // namespace mscsim::records
