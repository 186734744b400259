#include "control/controller.hpp"

#include <fmt/core.h>

#include "control/state/plan_summary.hpp"

namespace mscsim {
namespace {

/// A smaller relative change of a source's rate is not worth booking again.
constexpr double believed_precision = 1e-3;

bool on_one_choice(const Replicas& replicas) {
  return std::ranges::all_of(replicas, [&](const Replica& replica) {
    return replica.site == replicas[0].site && replica.engine == replicas[0].engine;
  });
}

Briefing with_policy_defaults(Briefing briefing) {
  const auto& policy = adaptation_policies().entry(briefing.settings.adaptation);
  briefing.settings.options[policy.name].complete(policy.parameters);
  return briefing;
}

/// The application of an order that could not be met, and what was not done.
std::pair<AppId, std::string> unmet_order(const ControlState& state, const Action& order) {
  if (const auto* move = std::get_if<action::Move>(&order.change)) {
    return {move->app, fmt::format("'{}' is not moved", state.flow()[move->op].name)};
  }
  if (const auto* rescale = std::get_if<action::Rescale>(&order.change)) {
    return {rescale->app, fmt::format("'{}' is not rescaled", state.flow()[rescale->parallelism.at(0).first].name)};
  }
  const auto* replan = std::get_if<action::Replan>(&order.change);
  const AppId app = replan != nullptr ? replan->app : std::get<action::Improve>(order.change).app;
  return {app, fmt::format("'{}' is not planned again", state.flow()[app].declared.name)};
}

}  // namespace

std::unique_ptr<ControlPlane> make_controller(Briefing briefing, const NodeLayout& layout) {
  return std::make_unique<Controller>(std::move(briefing), layout);
}

Controller::Controller(Briefing briefing, const NodeLayout& layout)
    : state_(with_policy_defaults(std::move(briefing)), layout),
      builder_(state_),
      admission_(state_, builder_),
      steering_(state_, builder_),
      policy_(adaptation_policies().find(state_.settings().adaptation)(state_.settings())) {}

Decision Controller::observe(double now, const Observation& observation) {
  builder_.begin(now);
  if (!std::holds_alternative<observation::LinkChanged>(observation)) state_.update_routes();
  std::visit([this](const auto& news) { handle(news); }, observation);
  return builder_.take();
}

Preview Controller::preview(const Submission& submission) const {
  return preview_submissions(state_, {submission}, submission.application().placement);
}

ControlReport Controller::report() const { return {summarise_plan(state_), builder_.repeatable()}; }

void Controller::handle(const observation::Stopped& stopped) {
  if (!state_.flow().has(stopped.app)) return admission_.cancel(stopped.app);
  for (const OperatorId source : state_.sources_of(stopped.app)) admission_.screen().note_change(source);
  builder_.retire(stopped.app);
  rescue_stranded();
  admission_.retry();
}

void Controller::handle(const observation::Sampled& sampled) {
  // With a delay, an application may have stopped since it was sampled.
  const auto has_stopped = [&](const AppSample& sample) { return !state_.flow().has(sample.app); };
  if (std::ranges::any_of(sampled.samples, has_stopped)) {
    observation::Sampled current = sampled;
    std::erase_if(current.samples, has_stopped);
    return handle(current);
  }
  const bool estimator_learns = !state_.has_declared_loads();
  bool eased = false;
  for (const AppSample& sample : sampled.samples) {
    builder_.check_forecast(sample);
    state_.note_progress(sample);
    eased = learn_rates(sample) || eased;
    if (estimator_learns) learn_loads(sample);
  }
  if (policy_) policy_->on_samples(sampled.samples, steering_);
  if (eased || !builder_.decision().deploys.empty()) {
    admission_.retry();
  } else {
    admission_.retry_lighter();
  }
}

/// The rates are booked together, so that an operator which joins a thousand sources is not booked a thousand times.
bool Controller::learn_rates(const AppSample& sample) {
  std::vector<std::pair<OperatorId, double>> risen;
  std::vector<std::pair<OperatorId, double>> fallen;
  for (const OperatorId source : state_.sources_of(sample.app)) {
    if (std::exchange(rate_seen_at_.reach(source), sample.to) == sample.to) continue;
    const double offered = std::ranges::lower_bound(sample.operators, source, {}, &OperatorSample::id)->offered_rate;
    const double believed = state_[source].rate;
    if (std::abs(offered - believed) <= believed_precision * believed) continue;
    (offered > believed ? risen : fallen).emplace_back(source, offered);
    admission_.screen().note_change(source);
  }
  state_.believe(risen);
  for (const OperatorId id : state_.believe(fallen)) builder_.ease(state_[id].replicas);
  return !fallen.empty();
}

void Controller::learn_loads(const AppSample& sample) {
  for (const OperatorSample& op : sample.operators) {
    if (std::exchange(load_seen_at_.reach(op.id), sample.to) == sample.to || !op.steady || op.input_rate == 0) continue;
    const Booking& booking = state_[op.id];
    if (!on_one_choice(booking.replicas) || sample.from < booking.moved_at) continue;
    const Replica& first = booking.replicas[0];
    const double broker_load = state_.broker_load(op.id) * op.input_rate / std::max(booking.rate, op.input_rate);
    state_.estimator().observe(*state_.flow()[op.id].spec,
                               {first.site, first.engine, op.input_rate, count_of(booking.replicas)},
                               std::max(0.0, op.load - broker_load));
    state_.reassess(op.id);
  }
}

void Controller::handle(const observation::NodesChanged& change) {
  Ledger& ledger = state_.ledger();
  for (const NodeId node : change.nodes) {
    if (change.status == NodeStatus::leaving) {
      ledger.set_leaving(node);
    } else {
      ledger.set_up(node, change.status == NodeStatus::up);
    }
    if (!ledger[node].up) stranded_.insert(ledger[node].tenants.begin(), ledger[node].tenants.end());
  }
  admission_.screen().note_wide_change();
  rescue_stranded();
  if (change.status == NodeStatus::up) admission_.retry();
}

void Controller::rescue_stranded() {
  const auto runs_on = [&](OperatorId id, auto&& is_such) {
    return std::ranges::any_of(state_[id].replicas,
                               [&](const Replica& replica) { return is_such(state_.ledger()[replica.node]); });
  };
  const auto is_stranded = [&](OperatorId id) {
    return state_.flow().has(id) && runs_on(id, [](const Ledger::Node& node) { return !node.up; });
  };
  std::erase_if(stranded_, [&](OperatorId id) { return !is_stranded(id); });
  std::vector<AppId> apps;
  for (const OperatorId id : stranded_) apps.push_back(state_.flow()[id].users[0]);
  for (const AppId app : sorted_unique(std::move(apps))) {
    PlanRequest request{
        .applications = {app}, .utilization = state_.settings().utilization, .may = Concessions::forced()};
    request.may.leave_out = true;
    std::ranges::copy_if(state_.flow()[app].operators, std::back_inserter(request.scope), is_stranded);
    if (request.scope.empty()) continue;
    const bool lost = std::ranges::any_of(request.scope,
                                          [&](OperatorId id) { return runs_on(id, std::mem_fn(&Ledger::Node::lost)); });
    if (const PlanResult result = builder_.plan(request); result.plan() != nullptr) {
      builder_.adopt(*result.plan(), lost ? Cause::failure : Cause::preemption,
                     lost ? "failure" : "notice of pre-emption");
    }
  }
}

void Controller::handle(const observation::Ordered& ordered) {
  const ActionResult result = steering_.carry_out(ordered.action, Cause::script);
  if (!result.obstacle.empty()) {
    const auto [app, what] = unmet_order(state_, ordered.action);
    return builder_.warn(state_.flow()[app].declared.name, what + ": " + result.obstacle);
  }
  admission_.screen().note_wide_change();
  admission_.retry();
}

}  // namespace mscsim
