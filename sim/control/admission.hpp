#pragma once

#include <boost/container/flat_map.hpp>
#include <memory>
#include <span>

#include "control/decision_builder.hpp"
#include "control/wait_screen.hpp"

namespace mscsim {

/// What is asked of the planner for applications that arrive together, before any concession.
PlanRequest admission_request(const ControlState& state, std::span<const Submission> submissions);

/// Starts applications, and keeps those that do not fit waiting: first come first served, but passed by those that fit.
class AdmissionQueue {
 public:
  AdmissionQueue(const ControlState& state, DecisionBuilder& builder)
      : state_(state), builder_(builder), screen_(state) {}

  /// They are planned together. If they cannot all start so, and keep their SLAs, each is planned in its turn.
  void submit(const std::vector<Submission>& submissions);
  /// One that waits has other rates.
  void resubmit(const Submission& submission);
  void cancel(AppId app) { waiting_.erase(app); }

  /// Tries those that wait again, after something has made room.
  void retry();
  /// Tries those whose own rates have fallen since they were last tried.
  void retry_lighter();

  WaitScreen& screen() { return screen_; }
  /// What kept a waiting application out when it was last tried; empty for any other.
  [[nodiscard]] std::string obstacle(AppId app) const;

 private:
  /// How an application would fare on the empty platform.
  enum class Alone : std::uint8_t { fits, fits_beyond_target, never_fits };

  struct Waiting {
    Submission submission;
    Alone alone = Alone::fits;
    std::string obstacle;
    bool lighter = false;
    std::int64_t last_tried = 0;  ///< In the count of all tries.
    WaitScreen::Entry screened;
  };

  bool start_together(const std::vector<Submission>& submissions);
  void start_or_defer(const Submission& submission);
  /// Returns whether it started.
  bool try_start(Waiting& entry, bool may_move_strangers);
  void judge_alone(Waiting& entry);
  void retry_if(bool only_lighter);
  void start(const Plan& plan);
  void log_start(const Plan& plan, const Merged::App& app);

  const ControlState& state_;
  DecisionBuilder& builder_;
  WaitScreen screen_;
  /// Ids are in order of submission. Whenever room is made all are looked at, which is slow in a tree.
  boost::container::flat_map<AppId, std::unique_ptr<Waiting>> waiting_;
  bool any_lighter_ = false;
  std::int64_t tries_ = 0;
  std::unique_ptr<ControlState> empty_platform_;
};

}  // namespace mscsim
