#include "control/controller.hpp"

#include <fmt/core.h>

namespace mscsim {
namespace {

/// A smaller relative change of a source's rate is not worth booking again.
constexpr double believed_precision = 1e-3;

bool on_one_choice(const Replicas& replicas) {
  return std::ranges::all_of(replicas, [&](const Replica& replica) {
    return replica.site == replicas[0].site && replica.engine == replicas[0].engine;
  });
}

}  // namespace

Controller::Controller(const Experiment& experiment, const NodeLayout& layout)
    : books_(experiment, layout),
      planner_(books_),
      dispatch_(books_),
      admission_(experiment, books_, planner_, dispatch_),
      steering_(books_, planner_, dispatch_),
      policy_(adaptation_policies().find(experiment.controller.adaptation)(experiment.controller)) {}

Decision Controller::on_submit(double now, AppId app, const Application& application) {
  dispatch_.begin(now);
  admission_.submit(app, application);
  return dispatch_.take();
}

Decision Controller::on_stop(double now, AppId app) {
  dispatch_.begin(now);
  if (!books_.flow().has(app)) {
    admission_.cancel(app);
    return dispatch_.take();
  }
  for (const OperatorId id : books_.flow()[app].operators) dispatch_.ease(books_[id].replicas);
  for (const OperatorId source : books_.sources_of(app)) admission_.note_change(source);
  dispatch_.retire(app, books_.remove(app));
  restart_stranded();
  admission_.retry();
  return dispatch_.take();
}

bool Controller::learn_rates(const AppSample& sample) {
  bool eased = false;
  for (const OperatorId source : books_.sources_of(sample.app)) {
    if (std::exchange(rate_seen_at_.reach(source), sample.to) == sample.to) continue;
    const double offered = std::ranges::lower_bound(sample.operators, source, {}, &OperatorSample::id)->offered_rate;
    const double believed = books_[source].rate;
    if (std::abs(offered - believed) <= believed_precision * believed) continue;
    const std::vector<OperatorId> reached = books_.believe(source, offered);
    admission_.note_change(source);
    if (offered > believed) continue;
    eased = true;
    for (const OperatorId id : reached) dispatch_.ease(books_[id].replicas);
  }
  return eased;
}

void Controller::learn_loads(const AppSample& sample) {
  for (const OperatorSample& op : sample.operators) {
    if (std::exchange(load_seen_at_.reach(op.id), sample.to) == sample.to || !op.steady || op.input_rate == 0) continue;
    const Booking& booking = books_[op.id];
    if (!on_one_choice(booking.replicas) || sample.from < dispatch_.last_moved(op.id)) continue;
    const Replica& first = booking.replicas[0];
    const double broker_load = books_.broker_load(op.id) * op.input_rate / std::max(booking.rate, op.input_rate);
    books_.estimator().observe(*books_.flow()[op.id].spec,
                               {first.site, first.engine, op.input_rate, count_of(booking.replicas)},
                               std::max(0.0, op.load - broker_load));
    books_.reassess(op.id);
  }
}

Decision Controller::on_samples(double now, const std::vector<AppSample>& samples) {
  dispatch_.begin(now);
  // With a delay, an application may have stopped since it was sampled.
  const auto stopped = [&](const AppSample& sample) { return !books_.flow().has(sample.app); };
  if (std::ranges::any_of(samples, stopped)) {
    std::vector<AppSample> current = samples;
    std::erase_if(current, stopped);
    return on_samples(now, current);
  }
  const bool estimator_learns = !books_.has_declared_loads();
  bool eased = false;
  for (const AppSample& sample : samples) {
    dispatch_.check_forecast(sample);
    steering_.note(sample);
    eased = learn_rates(sample) || eased;
    if (estimator_learns) learn_loads(sample);
  }
  if (policy_) policy_->on_samples(samples, steering_);
  if (eased || dispatch_.has_deploys()) {
    admission_.retry();
  } else {
    admission_.retry_lighter();
  }
  return dispatch_.take();
}

Decision Controller::on_nodes(double now, const std::vector<NodeId>& nodes, bool up) {
  dispatch_.begin(now);
  for (const NodeId node : nodes) {
    books_.ledger().set_up(node, up);
    if (!up) stranded_.insert(books_.ledger()[node].tenants.begin(), books_.ledger()[node].tenants.end());
  }
  admission_.note_wide_change();
  restart_stranded();
  if (up) admission_.retry();
  return dispatch_.take();
}

void Controller::restart_stranded() {
  const auto is_down = [&](const Replica& replica) { return !books_.ledger()[replica.node].up; };
  const auto is_stranded = [&](OperatorId id) {
    return books_.flow().has(id) && std::ranges::any_of(books_[id].replicas, is_down);
  };
  std::erase_if(stranded_, [&](OperatorId id) { return !is_stranded(id); });
  std::vector<AppId> apps;
  for (const OperatorId id : stranded_) apps.push_back(books_.flow()[id].users[0]);
  for (const AppId app : sorted_unique(std::move(apps))) {
    const Concern concern(books_, {app});
    PlanRequest request{&concern};
    std::ranges::copy_if(concern.operators, std::back_inserter(request.scope), [&](OperatorId id) {
      const int pin = books_[id].site;
      return is_stranded(id) && (pin == none || books_.ledger().nodes_up(pin) > 0);
    });
    if (force(concern, request, Cause::failure, "failure").empty() || request.scope.size() < 2) continue;
    for (const OperatorId id : request.scope) force(concern, {&concern, {id}}, Cause::failure, "failure");
  }
}

std::string Controller::force(const Concern& concern, PlanRequest request, Cause cause, const std::string& trigger) {
  if (request.scope.empty()) return {};
  request.utilization = books_.settings().utilization;
  Plan plan = planner_.plan(request);
  if (!plan.found()) {
    request.utilization = 1;
    request.keep_slas = false;
    request.may_overload = true;
    plan = planner_.plan(request);
  }
  if (plan.found()) dispatch_.adopt(concern, plan.changes, cause, trigger);
  return plan.obstacle;
}

Decision Controller::on_move(double now, AppId app, OperatorId id, int site, int engine) {
  dispatch_.begin(now);
  const Booking before = books_[id];
  const bool stays = site == none && on_one_choice(before.replicas);
  const int new_engine = engine == none ? before.engine : engine;
  books_.pin(id, site != none ? site : stays ? before.replicas[0].site : before.site, new_engine);
  const Concern concern(books_, {app});
  PlanRequest request{&concern, {id}};
  request.keep_slas = false;
  request.keep_groups = false;
  const std::string obstacle = force(concern, request, Cause::script, "script");
  if (obstacle.empty()) {
    books_.pin(id, site == none ? before.site : site, new_engine);
    admission_.note_wide_change();
    admission_.retry();
  } else {
    books_.pin(id, before.site, before.engine);
    dispatch_.warn(books_.flow()[app].declared.name,
                   fmt::format("'{}' is not moved: {}", books_.flow()[id].name, obstacle));
  }
  return dispatch_.take();
}

Decision Controller::on_rescale(double now, AppId app, OperatorId id, int parallelism) {
  dispatch_.begin(now);
  const Concern concern(books_, {app});
  PlanRequest request{&concern, {id}};
  request.parallelism = {{id, parallelism}};
  request.keep_slas = false;
  const std::string obstacle = force(concern, request, Cause::script, "script");
  if (obstacle.empty()) {
    books_.fix_parallelism(id, parallelism);
    admission_.note_wide_change();
    admission_.retry();
  } else {
    dispatch_.warn(books_.flow()[app].declared.name,
                   fmt::format("'{}' is not rescaled: {}", books_.flow()[id].name, obstacle));
  }
  return dispatch_.take();
}

Decision Controller::on_replan(double now, AppId app) {
  dispatch_.begin(now);
  const std::string& name = books_.flow()[app].declared.name;
  const std::string obstacle = steering_.impose(app, {}, Cause::script, "script");
  if (!obstacle.empty()) dispatch_.warn(name, fmt::format("'{}' is not planned again: {}", name, obstacle));
  admission_.retry();
  return dispatch_.take();
}

Preview Controller::preview(double now, AppId unused_id, const Application& application) {
  return preview_applications(books_, {application}, unused_id, now, application.placement);
}

}  // namespace mscsim
