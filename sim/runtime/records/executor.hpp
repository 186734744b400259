#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>

#include "runtime/agenda.hpp"
#include "runtime/infrastructure.hpp"
#include "runtime/records/scheduler.hpp"
#include "runtime/simgrid_actions.hpp"

namespace mscsim::records {

class Activity;

/// The cores of a node, or a link. It is crowded while it has more users than it can serve at their full speeds.
class Resource {
 public:
  explicit Resource(int room) : room_(room) {}

 private:
  friend class Activity;
  friend class Executor;
  int room_;                                                 ///< For more users; below 0 while it is crowded.
  boost::container::small_vector<Activity*, 1> unhindered_;  ///< Those of its users that SimGrid does not have.
};

/// Joins the scheduler to SimGrid. An activity that nothing hinders ends at a known time, so it is only an alarm. As
/// soon as a resource is crowded, SimGrid is given what remains of its activities, shares it among them, and says when
/// each ends. While SimGrid has nothing to share, alarms ring ahead of its clock, up to the agenda's next action.
class Executor {
 public:
  Executor(Scheduler& scheduler, Infrastructure& infrastructure, const Agenda& agenda);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  /// A user comes or goes. Activities see to this themselves, and state transfers do not.
  void occupy(Resource& resource) {
    if (--resource.room_ < 0) crowded_.push_back(&resource);
  }
  static void vacate(Resource& resource) { ++resource.room_; }

 private:
  friend class Activity;
  class Model;
  using Ends = std::tuple<NodeId, NodeId, int>;  ///< With the detour between them.

  /// The time at which SimGrid must call `advance`, unless an action ends before.
  [[nodiscard]] double next_call() const { return crowded_.empty() ? scheduler_.next_alarm() : scheduler_.now(); }
  void advance(double clock);
  void collect_completions(double clock);
  void share_crowded();
  [[nodiscard]] bool simgrid_is_idle() const;
  KernelAction* lend(Ends ends, Activity& activity);
  void take_back(Ends ends, KernelAction* action);

  Scheduler& scheduler_;
  Infrastructure& infrastructure_;
  const Agenda& agenda_;
  std::shared_ptr<Model> model_;
  std::vector<Resource*> crowded_;  ///< Those that have become so at this instant.
  std::unordered_map<KernelAction*, Activity*> borrowers_;
  std::map<Ends, std::vector<KernelAction*>> spare_;
};

/// An execution on a node, or a communication between two, that is refilled for each record. So is its SimGrid action,
/// which is several times cheaper than making an Exec or a Comm. A communication takes an equal share of each link, and
/// pays no latency.
class Activity final : private Alarm {
 public:
  /// An execution if the two nodes are the same.
  Activity(Executor& executor, Process& owner, NodeId from, NodeId to)
      : Alarm(executor.scheduler_, owner), executor_(executor), ends_(from, to, none) {}
  ~Activity() override { reroute(none); }

  /// Stops, gives up its resources, and from now on takes the detour of a path.
  void reroute(int detour);
  /// Adds to what it runs on. It must not be under way.
  void use(Resource& resource) { resources_.push_back(&resource); }
  /// The flops or bytes a second that it gets while nothing hinders it. This also holds for what is under way.
  void set_speed(double speed);

  /// Flops or bytes, above 0.
  void start(double amount);
  /// Abandons what is under way, if anything is.
  void stop();
  /// It must use a resource.
  void trace(Footprint& footprint) const {
    footprint.add(static_cast<const Alarm&>(*this), speed_);
    footprint.add(resources_.front());
  }
  using Alarm::now;

 private:
  friend class Executor;
  enum class State : std::uint8_t { idle, unhindered, shared };
  [[nodiscard]] double remaining() const { return (time() - now()) * speed_; }
  void ring() override;
  void leave_unhindered();
  void hand_to_simgrid();

  State state_ = State::idle;
  double speed_ = 0;
  boost::container::small_vector<Resource*, 3> resources_;
  Executor& executor_;
  Executor::Ends ends_;
  KernelAction* action_ = nullptr;
};

}  // namespace mscsim::records
