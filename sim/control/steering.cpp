#include "control/steering.hpp"

#include <fmt/core.h>

namespace mscsim {
namespace {

/// The most applications whose costs one decision weighs. It bounds the work where thousands share an operator.
constexpr int most_weighed = 64;

std::vector<int> nodes_in_use(const Books& books) {
  std::vector<int> counts(books.platform().sites.size());
  for (int site = 0; site < count_of(counts); ++site) counts[site] = books.ledger().nodes_in_use(site);
  return counts;
}

std::vector<NodeId> strained_nodes(const Books& books, const std::vector<OperatorId>& operators) {
  std::vector<NodeId> nodes;
  for (const OperatorId id : operators) {
    for (const Replica& replica : books[id].replicas) {
      if (!fits(books.ledger()[replica.node].load, books.platform().capacity)) nodes.push_back(replica.node);
    }
  }
  return sorted_unique(std::move(nodes));
}

std::vector<OperatorId> tenants_of(const Books& books, const std::vector<NodeId>& nodes) {
  std::vector<OperatorId> tenants;
  for (const NodeId node : nodes) {
    tenants.insert(tenants.end(), books.ledger()[node].tenants.begin(), books.ledger()[node].tenants.end());
  }
  return sorted_unique(std::move(tenants));
}

std::vector<OperatorId> common(const std::vector<OperatorId>& a, const std::vector<OperatorId>& b) {
  std::vector<OperatorId> both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

}  // namespace

bool Steering::cooling(AppId app) const {
  return now() < dispatch_.last_moved(app) + books_.settings().policy.cooldown;
}

double Steering::target() const { return std::min(books_.settings().policy.target, books_.settings().utilization); }

double Steering::catch_up_utilization(const Concern& concern) {
  double utilization = 1;
  for (const AppId app : concern.apps) {
    const double due = books_.offered_rate(app) * books_.settings().monitor.horizon;
    if (due > 0) utilization = std::min(utilization, due / (due + backlogs_.reach(app)));
  }
  return std::max(utilization, target() / 4);
}

std::vector<AppId> Steering::users_of(const std::vector<OperatorId>& operators) const {
  std::vector<AppId> users;
  for (const OperatorId id : operators) {
    const auto& all = books_.flow()[id].users;
    users.insert(users.end(), all.begin(), all.begin() + std::min(count_of(all), most_weighed));
  }
  return sorted_unique(std::move(users));
}

Steering::Verdict Steering::weigh(const Concern& concern, Interest interest, std::vector<OperatorPlan> changes) {
  std::vector<double> backlogs;
  for (const AppId app : concern.apps) backlogs.push_back(backlogs_.reach(app));
  const auto weighted = [&](const ByDimension& costs) {
    return weighted_cost(costs, books_.settings().objective, concern.scales);
  };
  const Assessment current = assess(books_, concern, backlogs);
  Verdict verdict{std::move(changes), weighted(current.costs(books_.platform()))};
  verdict.planned = verdict.current;
  const auto moves = estimate_moves(books_, verdict.changes);
  for (const MoveEstimate& move : moves) verdict.moved += move.moved;
  if (verdict.moved == 0) return verdict;
  verdict.migration = weighted(migration_costs(books_, concern, verdict.changes, moves));

  const auto used_before = nodes_in_use(books_);
  books_.apply(verdict.changes);
  Assessment planned = assess(books_, concern, backlogs);
  if (interest == Interest::workload) {
    // Sharing a node with more neighbours saves the workload nothing: only nodes taken or returned count.
    const auto used = nodes_in_use(books_);
    planned.nodes = current.nodes;
    for (int site = 0; site < count_of(used); ++site) {
      if (used[site] != used_before[site]) planned.nodes[site] += used[site] - used_before[site];
    }
  }
  books_.revert(verdict.changes);
  verdict.planned = weighted(planned.costs(books_.platform()));
  return verdict;
}

bool Steering::worthwhile(const Verdict& verdict) const {
  return verdict.moved > 0 && verdict.gain() > std::max(books_.settings().policy.hysteresis * verdict.current, 1e-9);
}

Steering::Verdict Steering::search(PlanRequest request, const std::vector<std::vector<OperatorId>>& scopes,
                                   Interest interest) {
  Verdict best = weigh(*request.concern, interest, {});
  const auto consider = [&] {
    Plan plan = planner_.plan(request);
    if (!plan.found()) return false;
    Verdict verdict = weigh(*request.concern, interest, std::move(plan.changes));
    if (verdict.moved > 0 && (best.moved == 0 || verdict.gain() > best.gain() + 1e-9)) best = std::move(verdict);
    return true;
  };
  for (const auto& scope : scopes) {
    request.scope = scope;
    request.may_overload = false;
    request.keep_slas = true;
    request.utilization = catch_up_utilization(*request.concern);
    if (request.utilization < target()) consider();
    request.utilization = target();
    const bool found = consider();
    // A plan that leaves headroom is taken if it pays, since a fuller one would soon have to be changed again.
    if (request.compact || (found && worthwhile(best))) continue;
    request.utilization = books_.settings().utilization;
    if ((request.utilization > target() && consider()) || found) continue;
    request.may_overload = true;
    request.keep_slas = false;
    consider();
  }
  return best;
}

void Steering::conclude(const Concern& concern, AppId app, const Verdict& verdict, bool act, Cause cause,
                        const std::string& trigger) {
  std::string detail = "no other plan was found";
  if (verdict.moved > 0) detail = fmt::format("replicas {} move: {}", act ? "to" : "that would", verdict.moved);
  if (cause == Cause::adaptation) {
    dispatch_.log({.kind = act ? "adapt" : "decline",
                   .application = books_.flow()[app].declared.name,
                   .trigger = trigger,
                   .detail = std::move(detail),
                   .cost_current = verdict.current,
                   .cost_new = verdict.planned,
                   .cost_migration = verdict.migration});
  }
  if (!act) return;
  dispatch_.adopt(concern, verdict.changes, cause, trigger);
  dispatch_.note_moved_for(app);
}

bool Steering::improve(AppId app, Interest interest, const std::string& trigger) {
  const auto& own = books_.flow()[app].operators;
  std::vector<OperatorId> strained = tenants_of(books_, strained_nodes(books_, own));
  std::vector<AppId> apps{app};
  if (interest == Interest::workload) {
    for (const auto& operators : {own, strained}) std::ranges::copy(users_of(operators), std::back_inserter(apps));
  }
  const Concern concern(books_, std::move(apps));
  std::vector<std::vector<OperatorId>> scopes;
  for (const auto& scope : {common(strained, own), common(strained, concern.operators), own}) {
    if (!scope.empty() && std::ranges::find(scopes, scope) == scopes.end()) scopes.push_back(scope);
  }
  PlanRequest request{&concern};
  request.resplit = true;
  Verdict verdict = search(request, scopes, interest);
  if (verdict.moved == 0) {
    // Nothing was worth its moves. Find what would have been better, so that the log shows what was declined.
    request.price_moves = false;
    verdict = search(request, {own}, interest);
  }
  const bool act = worthwhile(verdict);
  conclude(concern, app, verdict, act, Cause::adaptation, trigger);
  return act;
}

void Steering::consolidate() {
  const Ledger& ledger = books_.ledger();
  std::vector<NodeId> nodes = dispatch_.take_eased();
  std::ranges::stable_sort(nodes, {}, [&](NodeId node) { return ledger[node].load; });
  for (const NodeId node : nodes) {
    if (!ledger[node].up || ledger[node].tenants.empty() ||
        ledger[node].load >= target() * books_.platform().capacity) {
      continue;
    }
    const std::vector<OperatorId> tenants = tenants_of(books_, {node});
    const Concern concern(books_, users_of(tenants));
    if (std::ranges::any_of(concern.apps, [&](AppId app) { return cooling(app) || backlogs_.reach(app) > 1; })) {
      dispatch_.ease(node);
      continue;
    }
    PlanRequest request{&concern};
    request.resplit = true;
    request.compact = true;
    std::vector<std::vector<OperatorId>> scopes{tenants};
    if (concern.apps.size() == 1 && concern.operators != tenants) scopes.push_back(concern.operators);
    const Verdict verdict = search(request, scopes, Interest::workload);
    if (verdict.moved == 0 || verdict.planned >= verdict.current) continue;
    conclude(concern, concern.apps[0], verdict, worthwhile(verdict), Cause::adaptation,
             fmt::format("node {} is {:.0f} % used", books_.layout().name(node),
                         100 * ledger[node].load / books_.platform().capacity));
  }
}

std::string Steering::impose(AppId app, std::vector<std::pair<OperatorId, int>> parallelism, Cause cause,
                             const std::string& trigger) {
  const Concern concern(books_, {app});
  PlanRequest request{&concern, concern.operators, target(), true, std::move(parallelism)};
  request.price_moves = false;
  request.compact = true;
  Plan plan = planner_.plan(request);
  if (!plan.found()) {
    request.utilization = books_.settings().utilization;
    request.may_overload = true;
    request.keep_slas = false;
    plan = planner_.plan(request);
  }
  const Verdict verdict = weigh(concern, Interest::workflow, std::move(plan.changes));
  conclude(concern, app, verdict, verdict.moved > 0, cause, trigger);
  return plan.obstacle;
}

}  // namespace mscsim
