#pragma once

#include <simgrid/forward.h>

#include <functional>
#include <memory>

namespace mscsim {

// The calls that reach under SimGrid's public interface, to the actions that carry out its communications and
// executions. An action is the only handle by which one can be slowed while it runs, and it needs no actor to wait.

using KernelAction = simgrid::kernel::resource::Action;

/// What a model says when SimGrid asks for its next event, and it has none.
inline constexpr double no_event = -1;

/// Runs `start`, which starts one communication or execution, and returns its action. The caller must `unref` it.
KernelAction* start_action(const std::function<void()>& start);
/// The same, but the action is at rest, and cut loose from the activity that brought it. It pays no latency. SimGrid
/// never frees it, so it should be used again.
KernelAction* make_action(const std::function<simgrid::s4u::ActivityPtr()>& start);

/// Takes an action out of the sharing, and out of the sets in which SimGrid looks for those that have ended.
void rest(KernelAction& action);
/// Sets one that is at rest to so many bytes or flops, at no more than a rate above 0.
void restart(KernelAction& action, double amount, double rate);
/// Limits a running action to a rate: 0 halts it, and infinity frees it. Does nothing once it has ended.
void limit_action(KernelAction& action, double rate);

/// Activities that no actor waits for, since each would need a stack. SimGrid must have its platform before this is
/// made.
class UnattendedActivities {
 public:
  using Report = std::function<void(double clock)>;

  UnattendedActivities();
  /// Runs `start` as `start_action` does. The activity pays no latency, and `on_end` is called once it is done.
  KernelAction& add(const std::function<simgrid::s4u::ActivityPtr()>& start, Report on_end);
  /// Cancels it, unless it is done. Either way its action may no longer be used.
  void remove(KernelAction& action);

 private:
  class Model;
  std::shared_ptr<Model> model_;
};

}  // namespace mscsim
