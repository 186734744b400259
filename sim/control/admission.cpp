#include "control/admission.hpp"

#include <fmt/core.h>

#include "control/planning/planner.hpp"

namespace mscsim {

PlanRequest admission_request(const ControlState& state, std::span<const Submission> submissions) {
  PlanRequest request{.utilization = state.settings().utilization, .algorithm = submissions[0].application().placement};
  for (const Submission& submission : submissions)
    request.newcomers.push_back({submission.id(), &submission.application()});
  if (state.settings().recluster == Recluster::all) {
    request.applications = state.flow().applications();
    request.scope = state.flow().operators();
  }
  return request;
}

void AdmissionQueue::submit(const std::vector<Submission>& submissions) {
  for (const Submission& submission : submissions)
    builder_.log({.kind = "submit", .application = submission.application().name});
  if (submissions.size() > 1 && start_together(submissions)) return;
  for (const Submission& submission : submissions) start_or_defer(submission);
}

bool AdmissionQueue::start_together(const std::vector<Submission>& submissions) {
  PlanRequest request = admission_request(state_, submissions);
  const auto is_placed_alike = [&](const Submission& each) {
    return each.application().placement == request.algorithm;
  };
  if (!std::ranges::all_of(submissions, is_placed_alike)) return false;
  request.may.target = state_.settings().admission == Admission::best_effort;
  const PlanResult result = builder_.plan(request);
  if (result.plan() == nullptr || !result.plan()->evaluation.breaches.empty()) return false;
  start(*result.plan());
  return true;
}

void AdmissionQueue::start_or_defer(const Submission& submission) {
  Waiting entry{submission};
  if (try_start(entry, true)) return;
  judge_alone(entry);
  // Waiting would never bring it within the target, so it gets as near as the nodes allow.
  if (entry.alone == Alone::fits_beyond_target && try_start(entry, true)) return;
  const std::string& name = submission.application().name;
  if (entry.alone == Alone::never_fits) builder_.warn(name, fmt::format("'{}' cannot start: {}", name, entry.obstacle));
  builder_.log({.kind = "wait", .application = name, .detail = entry.obstacle});
  builder_.decision().deferrals.push_back({submission.id(), entry.obstacle});
  waiting_.emplace(submission.id(), std::make_unique<Waiting>(std::move(entry)));
}

bool AdmissionQueue::try_start(Waiting& entry, bool may_move_strangers) {
  const bool best_effort = state_.settings().admission == Admission::best_effort;
  PlanRequest request = admission_request(state_, {&entry.submission, 1});
  request.may = {.slas = true,
                 .target = best_effort || entry.alone != Alone::fits,
                 .overload = best_effort,
                 .other_scope = true,
                 .move_strangers = may_move_strangers && request.scope.empty()};
  entry.last_tried = ++tries_;
  const PlanResult result = builder_.plan(request);
  if (result.plan() != nullptr) {
    start(*result.plan());
  } else if (entry.alone != Alone::never_fits) {
    entry.obstacle = result.obstacle().message;
  }
  return result.plan() != nullptr;
}

void AdmissionQueue::judge_alone(Waiting& entry) {
  if (!empty_platform_) empty_platform_ = std::make_unique<ControlState>(state_.briefing(), state_.layout());
  PlanRequest request = admission_request(*empty_platform_, {&entry.submission, 1});
  request.keep_slas = false;
  request.may = {.target = true, .overload = state_.settings().admission == Admission::best_effort};
  const PlanResult result = plan(*empty_platform_, request);
  if (result.plan() != nullptr) {
    entry.alone = result.plan()->strain ? Alone::fits_beyond_target : Alone::fits;
  } else {
    entry.alone = Alone::never_fits;
    entry.obstacle = "it does not fit even the empty platform: " + result.obstacle().message;
  }
}

void AdmissionQueue::resubmit(const Submission& submission) {
  Waiting& entry = *waiting_.at(submission.id());
  const auto& before = entry.submission.application().graph->operators;
  const auto& after = submission.application().graph->operators;
  for (int op = 0; op < count_of(after); ++op) {
    if (after[op].rate && after[op].rate->rate_at(0) < before[op].rate->rate_at(0)) any_lighter_ = entry.lighter = true;
  }
  entry.submission = submission;
  entry.screened = {};
}

void AdmissionQueue::retry() { retry_if(false); }

void AdmissionQueue::retry_lighter() {
  if (any_lighter_) retry_if(true);
}

void AdmissionQueue::retry_if(bool only_lighter) {
  any_lighter_ = false;
  screen_.note_bookings();
  const auto try_again = [&](Waiting& entry, bool may_move_strangers) {
    const std::string known = entry.obstacle;
    if (try_start(entry, may_move_strangers)) return true;
    if (entry.obstacle != known) builder_.decision().deferrals.push_back({entry.submission.id(), entry.obstacle});
    return false;
  };
  // Moving what runs is the costliest thing to plan, so of those that only that could help, one is tried at a time.
  std::optional<std::pair<std::int64_t, AppId>> longest_untried;
  std::vector<AppId> started;
  for (const auto& [app, waiting] : waiting_) {
    Waiting& entry = *waiting;
    if (!std::exchange(entry.lighter, false) && only_lighter) continue;
    const auto outlook = screen_.outlook(entry.screened, entry.submission, entry.alone != Alone::fits);
    if (outlook == WaitScreen::Outlook::no_room) continue;
    const std::pair turn(entry.last_tried, app);
    if (outlook == WaitScreen::Outlook::may_fit && try_again(entry, false)) {
      started.push_back(app);
    } else {
      longest_untried = std::min(longest_untried.value_or(turn), turn);
    }
  }
  if (longest_untried && try_again(*waiting_.at(longest_untried->second), true))
    started.push_back(longest_untried->second);
  for (const AppId app : started) waiting_.erase(app);
}

void AdmissionQueue::start(const Plan& plan) {
  for (const Merged::App& app : plan.merged.applications) log_start(plan, app);
  builder_.adopt(plan, Cause::submission, "submission of " + plan.merged.applications[0].merged.declared.name);
  screen_.note_bookings();
  for (const Merged::App& app : plan.merged.applications) {
    for (const OperatorId source : state_.sources_of(app.id)) screen_.note_change(source);
  }
}

void AdmissionQueue::log_start(const Plan& plan, const Merged::App& app) {
  const Application& application = app.merged.declared;
  const std::string& name = application.name;
  for (const Breach& breach : plan.evaluation.breaches) {
    if (breach.app != app.id) continue;
    builder_.warn(name, fmt::format("'{}' starts, but {} its SLA: it is expected to have {}", name,
                                    plan.slas_proven_unreachable ? "no plan meets" : "the plan that was found breaks",
                                    breach.words));
  }
  for (const std::string& warning : app.merge.warnings) builder_.warn(name, warning);
  for (const int position : app.merge.shared) {
    const OperatorId id = app.merged.by_position[position];
    builder_.log({.kind = "merge",
                  .application = name,
                  .op = application.graph->operators[position].id,
                  .detail = "shares " + (plan.merged.adds(id) ? plan.merged[id] : state_.flow()[id]).name});
  }
  std::vector<NodeId> nodes;
  for (const OperatorId id : app.merge.added) {
    for (const Replica& replica : std::ranges::lower_bound(plan.changes, id, {}, &OperatorPlan::id)->after)
      nodes.push_back(replica.node);
  }
  builder_.log(
      {.kind = "deploy",
       .application = name,
       .detail = fmt::format("new operators: {}; replicas: {}; nodes: {}{}", app.merge.added.size(), nodes.size(),
                             sorted_unique(nodes).size(), plan.overloaded() ? "; overloaded" : ""),
       .cost_new = weighted_cost(plan.evaluation.costs(), state_.settings().objective, plan.evaluation.scales)});
}

std::string AdmissionQueue::obstacle(AppId app) const {
  const auto entry = waiting_.find(app);
  return entry == waiting_.end() ? std::string() : entry->second->obstacle;
}

}  // namespace mscsim
