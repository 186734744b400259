#include "runtime/simgrid_actions.hpp"

#include <simgrid/version.h>

#include <simgrid/kernel/resource/Action.hpp>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Activity.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <unordered_map>
#if SIMGRID_VERSION >= 40000
#include <simgrid/simcall.hpp>
#else
#include <simgrid/simix.hpp>
#endif

#include "model/numeric.hpp"

namespace mscsim {

namespace s4u = simgrid::s4u;

KernelAction* start_action(const std::function<void()>& start) {
  // One call into the kernel, so that no other actor can start something in between.
  return simgrid::kernel::actor::simcall_answered([&]() -> KernelAction* {
    const auto& models = s4u::Engine::get_instance()->get_all_models();
    std::vector<std::size_t> before;
    before.reserve(models.size());
    for (auto* model : models) before.push_back(model->get_started_action_set()->size());
    start();
    for (std::size_t i = 0; i < models.size(); ++i) {
      auto& started = *models[i]->get_started_action_set();
      if (started.size() == before[i]) continue;
      started.back().ref();
      return &started.back();
    }
    throw std::logic_error("an activity started without an action");
  });
}

KernelAction* make_action(const std::function<s4u::ActivityPtr()>& start) {
  s4u::ActivityPtr activity;
  KernelAction* action = start_action([&] { activity = start(); });
  action->set_activity(nullptr);
  action->set_sharing_penalty(1);
  activity->cancel();
  rest(*action);
  return action;
}

void rest(KernelAction& action) {
  action.set_state(KernelAction::State::INITED);
  action.suspend();
}

void restart(KernelAction& action, double amount, double rate) {
  action.set_remains(amount);
  action.set_last_value(0);
  action.set_last_update();
  action.set_state(KernelAction::State::STARTED);
  // This replaces SimGrid's limits of one of the host's cores and of the bandwidth that the route once had. It also has
  // every link of the route solved again, where resuming alone would mark only the first.
  limit_action(action, rate);
}

void limit_action(KernelAction& action, double rate) {
  if (action.get_state() != KernelAction::State::STARTED) return;
  if (rate <= 0) {
    if (!action.is_suspended()) action.suspend();
    return;
  }
  if (action.is_suspended()) action.resume();
  action.set_bound(rate == infinity ? -1 : rate);
}

/// SimGrid updates its models in turn whenever the clock moves, so this one sees what has ended in those before it.
class UnattendedActivities::Model final : public simgrid::kernel::resource::Model {
 public:
  struct Entry {
    s4u::ActivityPtr activity;
    Report on_end;  ///< Empty once it has been called.
  };

  Model() : simgrid::kernel::resource::Model("unattended") {}

  double next_occurring_event(double /*clock*/) override { return no_event; }
  void update_actions_state(double clock, double /*elapsed*/) override {
    removed.clear();
    if (entries.empty()) return;
    for (auto* model : others_) {
      for (KernelAction& action : *model->get_finished_action_set()) {
        const auto entry = entries.find(&action);
        if (entry != entries.end()) std::exchange(entry->second.on_end, nullptr)(clock);
      }
    }
  }

  std::unordered_map<KernelAction*, Entry> entries;
  /// SimGrid follows a cancelled action to its activity, so that is kept until the clock has moved.
  std::vector<s4u::ActivityPtr> removed;

 private:
  const std::vector<simgrid::kernel::resource::Model*> others_ = s4u::Engine::get_instance()->get_all_models();
};

UnattendedActivities::UnattendedActivities() : model_(std::make_shared<Model>()) {
  s4u::Engine::get_instance()->add_model(model_);
}

KernelAction& UnattendedActivities::add(const std::function<s4u::ActivityPtr()>& start, Report on_end) {
  s4u::ActivityPtr activity;
  KernelAction* action = start_action([&] { activity = start(); });
  action->set_sharing_penalty(1);
  model_->entries[action] = {std::move(activity), std::move(on_end)};
  return *action;
}

void UnattendedActivities::remove(KernelAction& action) {
  const auto [activity, on_end] = std::move(model_->entries.extract(&action).mapped());
  action.unref();
  if (on_end) model_->removed.emplace_back(activity)->cancel();
}

}  // namespace mscsim
