#include "control/admission.hpp"

#include <fmt/core.h>

#include "control/preview.hpp"
#include "control/stopwatch.hpp"

namespace mscsim {

void AdmissionQueue::submit(AppId app, const Application& application) {
  dispatch_.log({.kind = "submit", .application = application.name});
  std::string obstacle = try_start(app, application);
  if (obstacle.empty()) return;
  const std::string alone = obstacle_when_alone(application);
  if (!alone.empty()) {
    obstacle = "it does not fit even the empty platform: " + alone;
    dispatch_.warn(application.name, fmt::format("'{}' cannot start: {}", application.name, obstacle));
  }
  dispatch_.log({.kind = "wait", .application = application.name, .detail = obstacle});
  obstacles_.reach(app) = obstacle;
  waiting_.push_back({app, application, !alone.empty(), dispatch_.now()});
}

template <class Filter>
void AdmissionQueue::retry_if(Filter&& worth_trying) {
  for (auto entry = waiting_.begin(); entry != waiting_.end();) {
    const bool due = worth_trying(*entry);
    if (due) entry->tried_at = dispatch_.now();
    if (!due || !screen_.may_fit(entry->screened, entry->app, entry->application, dispatch_.now())) {
      ++entry;
      continue;
    }
    const std::string obstacle = try_start(entry->app, entry->application);
    if (obstacle.empty() || !entry->hopeless) obstacles_[entry->app] = obstacle;
    entry = obstacle.empty() ? waiting_.erase(entry) : std::next(entry);
  }
}

void AdmissionQueue::retry() {
  retry_if([](const Waiting&) { return true; });
}

void AdmissionQueue::retry_lighter() {
  retry_if([&](const Waiting& entry) {
    if (entry.screened.measured_at <= entry.tried_at && dispatch_.now() < entry.screened.next_step) return false;
    return std::ranges::any_of(entry.application.graph->operators, [&](const Operator& op) {
      return op.rate && op.rate->rate_at(dispatch_.now()) < op.rate->rate_at(entry.tried_at);
    });
  });
}

void AdmissionQueue::cancel(AppId app) {
  waiting_.remove_if([&](const Waiting& entry) { return entry.app == app; });
}

std::string AdmissionQueue::obstacle_when_alone(const Application& application) {
  if (!empty_platform_) empty_platform_ = std::make_unique<Books>(experiment_, books_.layout());
  Application alone = application;
  alone.sla = {};
  return preview_applications(*empty_platform_, {alone}, AppId{0}, dispatch_.now(), application.placement).obstacle;
}

std::string AdmissionQueue::try_start(AppId app, const Application& application) {
  Timings& timings = planner_.timings();
  const Timings before = timings;
  Merge merge;
  {
    const Stopwatch watch(timings.merge_s);
    merge = books_.add(app, application, dispatch_.now(), books_.settings().merge);
  }
  const bool all = books_.settings().recluster == Recluster::all;
  const Concern concern(books_, all ? books_.flow().applications() : std::vector{app});
  Plan plan = plan_for(concern, merge, application.placement, true);
  const auto has_sla = [&](AppId other) { return books_.flow()[other].declared.sla.stated(); };
  if (!plan.found() && std::ranges::any_of(concern.apps, has_sla)) {
    const std::string breach = plan.obstacle;
    plan = plan_for(concern, merge, application.placement, false);
    if (plan.found() && application.sla.stated()) {
      dispatch_.warn(application.name,
                     fmt::format("'{}' starts, but no plan meets the SLA: {}", application.name, breach));
    }
  }
  if (!plan.found()) {
    books_.withdraw(app);
    return plan.obstacle;
  }
  timings.last_merge_s = timings.merge_s - before.merge_s;
  timings.last_cluster_s = timings.cluster_s - before.cluster_s;
  report_start(app, application, merge, plan);
  dispatch_.adopt(all ? Concern(books_, {app}) : concern, plan.changes, Cause::submission,
                  "submission of " + application.name);
  dispatch_.admit(app);
  for (const OperatorId source : books_.sources_of(app)) screen_.note_change(source);
  return {};
}

Plan AdmissionQueue::plan_for(const Concern& concern, const Merge& merge, const std::string& algorithm,
                              bool keep_slas) {
  const ControllerSettings& settings = books_.settings();
  // `affected` moves the operators that the newcomer shares only if it does not fit beside them as they are.
  const bool all = settings.recluster == Recluster::all;
  PlanRequest request{&concern, all ? concern.operators : merge.added, settings.utilization};
  request.keep_slas = keep_slas;
  request.algorithm = algorithm;
  Plan plan = planner_.plan(request);
  if (!plan.found() && merge.added.size() < concern.operators.size()) {
    request.scope = all ? merge.added : concern.operators;
    if (Plan other = planner_.plan(request); other.found()) return other;
  }
  if (plan.found() || settings.admission == Admission::strict) return plan;
  request.scope = merge.added;
  request.may_overload = true;
  return planner_.plan(request);
}

void AdmissionQueue::report_start(AppId app, const Application& application, const Merge& merge, const Plan& plan) {
  for (const std::string& warning : merge.warnings) dispatch_.warn(application.name, warning);
  for (const int position : merge.shared) {
    dispatch_.log({.kind = "merge",
                   .application = application.name,
                   .op = application.graph->operators[position].id,
                   .detail = "shares " + books_.flow()[books_.flow()[app].by_position[position]].name});
  }
  int replicas = 0;
  std::vector<NodeId> nodes;
  for (const OperatorPlan& change : plan.changes) {
    if (!change.before.empty()) continue;
    replicas += count_of(change.after);
    for (const Replica& replica : change.after) nodes.push_back(replica.node);
  }
  dispatch_.log({.kind = "deploy",
                 .application = application.name,
                 .detail = fmt::format("new operators: {}; replicas: {}; nodes: {}{}", merge.added.size(), replicas,
                                       sorted_unique(std::move(nodes)).size(), plan.overloaded ? "; overloaded" : ""),
                 .cost_new = plan.placement.cost});
}

}  // namespace mscsim
