#pragma once

#include <list>
#include <memory>
#include <string>

#include "control/dispatch.hpp"
#include "control/wait_screen.hpp"

namespace mscsim {

/// Starts applications, and keeps those that do not fit waiting: first come first served, but passed by those that fit.
class AdmissionQueue {
 public:
  AdmissionQueue(const Experiment& experiment, Books& books, Planner& planner, Dispatch& dispatch)
      : experiment_(experiment), books_(books), planner_(planner), dispatch_(dispatch), screen_(books) {}

  void submit(AppId app, const Application& application);
  /// Tries those that wait again, after something has made room.
  void retry();
  /// Tries those whose own rates have fallen since they were last tried.
  void retry_lighter();
  void cancel(AppId app);
  /// An application that uses this source is about to stop, or the source's believed rate has changed.
  void note_change(OperatorId source) { screen_.note_change(source); }
  /// Nodes have failed or recovered, or the script has moved or rescaled an operator.
  void note_wide_change() { screen_.note_wide_change(); }
  /// What kept an application out when it was last tried; empty if it was admitted.
  [[nodiscard]] std::string obstacle(AppId app) const {
    return obstacles_.holds(app) ? obstacles_[app] : std::string();
  }

 private:
  struct Waiting {
    AppId app;
    Application application;
    bool hopeless = false;  ///< It would not fit the empty platform.
    double tried_at = 0;
    WaitScreen::Entry screened;
  };
  template <class Filter>
  void retry_if(Filter&& worth_trying);

  /// Returns the obstacle, if there is one.
  std::string try_start(AppId app, const Application& application);
  Plan plan_for(const Concern& concern, const Merge& merge, const std::string& algorithm, bool keep_slas);
  void report_start(AppId app, const Application& application, const Merge& merge, const Plan& plan);
  std::string obstacle_when_alone(const Application& application);

  const Experiment& experiment_;
  Books& books_;
  Planner& planner_;
  Dispatch& dispatch_;
  WaitScreen screen_;
  std::list<Waiting> waiting_;
  Table<AppId, std::string> obstacles_;
  std::unique_ptr<Books> empty_platform_;
};

}  // namespace mscsim
