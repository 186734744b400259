#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "model/id_set.hpp"
#include "model/measurements.hpp"
#include "model/random.hpp"
#include "runtime/data_plane.hpp"

namespace mscsim {

/// Samples applications and their operators over a sliding window. An application whose rates have not changed for a
/// whole window is not sampled again until they do, so a period costs what has changed, not what is running.
class Monitor {
 public:
  Monitor(const World& world, DataPlane& plane);

  void watch(AppId app);
  void forget(AppId app);
  /// An operator has paused, or no longer is. Samples are not steady for the sources that it holds up meanwhile,
  /// whichever application they are sampled for.
  void note_pause(OperatorId id, bool paused);
  /// To be called once each period.
  std::vector<AppSample> sample();
  /// Null before its first sample.
  [[nodiscard]] const AppSample* latest(AppId app) const;

 private:
  struct Reading {
    double time = 0;
    AppCounters app;
    std::vector<OperatorCounters> operators;
  };
  /// What a sample needs of an operator's declaration.
  struct Watched {
    double output_bytes = 0;  ///< For each record that it takes.
    double state = 0;
  };
  struct Watch {
    std::vector<OperatorId> operators;
    std::vector<Watched> declared;  ///< For each of those.
    std::vector<Reading> readings;  ///< Those of one window, oldest first.
    int periods_left = 0;
    AppSample latest;
  };
  /// What pauses change.
  struct Standing {
    double speed = 0;  ///< Of all its tasks, each with a core to itself.
    int pauses = 0;    ///< Its own, and those that hold it up,
    double ended = 0;  ///< and when their number last changed.
  };
  void disturb(AppId app);
  [[nodiscard]] std::vector<OperatorId> held_up_by(OperatorId id) const;
  /// Starts to fetch what sampling the first few of these applications takes.
  void expect(std::span<const AppId> next) const;
  void read(AppId app, Reading& reading) const;
  void bridge_gap(Watch& watch, const AppCounters& now) const;
  /// Sets its latest sample from the two ends of its window.
  void compare(AppId app, Watch& watch);
  double measured(double value);

  World world_;
  DataPlane& plane_;
  double period_;
  int window_periods_;
  double noise_;
  Random random_;
  Table<AppId, std::unique_ptr<Watch>> watches_;
  IdSet<AppId> active_;
  Reading spare_;  ///< One that has left its window, to be filled again.
  Table<OperatorId, Standing> standings_;
  std::map<OperatorId, std::vector<OperatorId>> held_up_;  ///< By each paused operator.
};

}  // namespace mscsim
