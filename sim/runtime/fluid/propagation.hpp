#pragma once

#include <vector>

#include "runtime/fluid/app_account.hpp"
#include "runtime/fluid/latencies.hpp"
#include "runtime/fluid/wiring.hpp"

namespace mscsim {

/// Carries solved rates down the graph: into each log, each operator's counters, and each application.
class Propagation {
 public:
  Propagation(const World& world, RateSolver& solver, Latencies& latencies, Wiring& wiring, FluidOperators& operators)
      : world_(world),
        solver_(solver),
        latencies_(latencies),
        wiring_(wiring),
        operators_(operators),
        stale_(operators) {}

  /// An operator has been added to the graph, and wired.
  void introduce(OperatorId id);
  /// An operator, and so everything downstream of it, must be brought up to date.
  void mark(OperatorId id) { stale_.add(id); }
  [[nodiscard]] bool pending() const { return !stale_.empty(); }
  /// It may change demands, and so call for another solution.
  void refresh();

  /// Brings an operator's logs and their demands up to now, ahead of a solution. Marks it if they change course.
  void wake(OperatorId id);
  /// The applications to whose own records a log's head has come since the last call. Some may have stopped.
  std::vector<AppId> take_reached() { return std::exchange(reached_, {}); }
  /// The application's own part of what its operators do: records that were waiting before it came are not its own.
  AppFlow flow_of(AppId app);
  /// Forgets an application's place in its logs, and drops the records that were only its own.
  void leave_logs(AppId app);

 private:
  void refresh(OperatorId id);
  void read_log(OperatorId id, LogReader& reader);
  void set_demand(LogReader& reader, bool is_source);
  void schedule(OperatorId id, LogReader& reader);
  void admit(OperatorId id);
  void receive(OperatorId id);
  void follow_window(OperatorId id);
  void serve(FluidOperator& op) const;
  [[nodiscard]] double rate_of(const Tap& tap) const { return tap.gain * solver_.rate(tap.stream); }

  World world_;
  RateSolver& solver_;
  Latencies& latencies_;
  Wiring& wiring_;
  FluidOperators& operators_;
  Worklist stale_;
  std::vector<AppId> reached_;
};

}  // namespace mscsim
