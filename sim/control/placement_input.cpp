#include "control/placement_input.hpp"

#include <map>

#include "control/placement_rooms.hpp"
#include "control/placement_units.hpp"
#include "model/disjoint_sets.hpp"

namespace mscsim {
namespace {

/// With more units than this, fragments matter little and fitting them would be slow.
constexpr int most_units_fitted = 64;

/// Adds the units, and what ties them together: flows, running neighbours, groups and SLAs.
class ProblemBuilder {
 public:
  ProblemBuilder(const Books& books, const PlanRequest& request, const Draft& draft, bool may_overload)
      : books_(books),
        request_(request),
        concern_(*request.concern),
        draft_(draft),
        problem_(empty_problem(books, request, may_overload)),
        describer_(books, request, draft, problem_),
        neighbour_unit_(problem_.choices.size(), none) {}

  PlacementProblem build() && {
    const std::vector<double> all_visits = visits_to(books_, concern_.operators, concern_.sinks);
    for (const Draft::Unit& unit : draft_.units) problem_.units.push_back(describer_.describe(unit, all_visits));
    if (request_.keep_groups) join_groups();
    for_each_stream(all_visits, [&](int from, int to, const Input& input, double share, double visits) {
      PlacementFlow& flow = problem_.flows[flow_between(from, to)];
      flow.bytes += share * books_.bytes_on(input);
      flow.records += share * books_.output_rate(input.from);
      flow.visits += visits;
    });
    if (count_of(draft_.units) <= most_units_fitted) discount_fragments(books_, problem_);
    if (request_.keep_slas) {
      for (const AppId app : concern_.apps) add_sla(app);
    }
    return std::move(problem_);
  }

 private:
  /// Units that hold operators of one group, directly or through another group, get one number. A group that has
  /// members outside the scope stays with them.
  void join_groups() {
    std::map<std::pair<AppId, std::string_view>, int> first_unit;
    std::vector<std::pair<int, int>> joined;
    std::vector<int> grouped;
    for (const AppId app : concern_.apps) {
      for (const OperatorId id : books_.flow()[app].operators) {
        const std::string& group = books_.flow()[id].spec->group;
        if (group.empty()) continue;
        for (const auto& [unit, share] : units_of(id)) {
          joined.emplace_back(first_unit.try_emplace({app, group}, unit).first->second, unit);
          grouped.push_back(unit);
        }
      }
    }
    if (grouped.empty()) return;
    DisjointSets groups(count_of(problem_.units));
    for (const auto& [first, unit] : joined) groups.unite(first, unit);
    // Running members that an event has parted cannot all be followed: only the first binds.
    std::vector<bool> bound(problem_.units.size());
    for (const int unit : sorted_unique(std::move(grouped))) {
      const int group = groups.find(unit);
      if (unit >= count_of(draft_.units) && bound[group]) continue;
      if (unit >= count_of(draft_.units)) bound[group] = true;
      problem_.units[unit].group = group;
    }
  }

  /// The units that hold an operator, each with its share.
  std::vector<std::pair<int, double>> units_of(OperatorId id) {
    std::vector<std::pair<int, double>> units;
    const auto add = [&](int unit, double share) {
      if (units.empty() || units.back().first != unit) units.emplace_back(unit, 0);
      units.back().second += share;
    };
    if (const int position = position_in(request_.scope, id); position != none) {
      const Draft::Op& op = draft_.ops[position];
      for (int i = op.first_piece; i < op.first_piece + op.pieces; ++i)
        add(draft_.pieces[i].unit, draft_.pieces[i].share);
    }
    for (const Replica& replica : books_[id].replicas) add(neighbour_on(replica, id), replica.share);
    return units;
  }

  int neighbour_on(const Replica& replica, OperatorId id) {
    const int choice = books_.ledger().choice_of(replica.site, replica.engine);
    int& unit = neighbour_unit_[choice];
    if (unit == none) {
      unit = count_of(problem_.units);
      const auto choices = problem_.choices.size();
      problem_.units.push_back(
          {books_.flow()[id].name, std::vector<double>(choices, infinity), std::vector<double>(choices)});
      problem_.units.back().load[choice] = 0;
    }
    problem_.units[unit].source = problem_.units[unit].source || books_.flow()[id].is_source();
    return unit;
  }

  int flow_between(int from, int to) {
    const auto [known, fresh] = flow_numbers_.try_emplace({from, to}, count_of(problem_.flows));
    if (fresh) problem_.flows.push_back({from, to});
    return known->second;
  }

  /// Calls `visit(from, to, input, share of the edge, share of the sink records)` for each stream between two units.
  template <class Visit>
  void for_each_stream(const std::vector<double>& visits, Visit&& visit) {
    for_each_edge(books_, request_.scope, [&](const Input& input, OperatorId consumer) {
      const double edge_visits = concern_.visits_of(visits, consumer) * input_share(books_, consumer, input);
      const auto producers = units_of(input.from);
      for (const auto& [to, taken] : units_of(consumer)) {
        for (const auto& [from, sent] : producers) {
          if (from != to) visit(from, to, input, sent * taken, edge_visits * sent * taken);
        }
      }
    });
  }

  void add_sla(AppId app) {
    const MergedApplication& merged = books_.flow()[app];
    const Sla& sla = merged.declared.sla;
    if (const double offered = books_.offered_rate(app); sla.throughput > 0 && offered > 0) {
      problem_.most_unserved = std::min(problem_.most_unserved, std::max(0.0, 1 - sla.throughput / offered));
    }
    if (sla.latency == infinity) return;
    for (const OperatorId sink : merged.sinks) {
      const auto visits = visits_to(books_, concern_.operators, {sink});
      const ExpectedLatency running = booked_latency(books_, concern_.operators, visits);
      LatencyLimit limit{merged.declared.name + "/" + books_.flow()[sink].spec->id, sla.latency,
                         running.processing + running.network};
      for (int unit = 0; unit < count_of(draft_.units); ++unit) {
        if (const double factor = describer_.delay_factor(unit, visits); factor > 0)
          limit.units.emplace_back(unit, factor);
      }
      std::map<int, double> flows;
      for_each_stream(visits, [&](int from, int to, const Input&, double, double share) {
        if (share > 0) flows[flow_between(from, to)] += share;
      });
      limit.flows.assign(flows.begin(), flows.end());
      problem_.latency_limits.push_back(std::move(limit));
    }
  }

  const Books& books_;
  const PlanRequest& request_;
  const Concern& concern_;
  const Draft& draft_;
  PlacementProblem problem_;
  UnitDescriber describer_;
  std::vector<int> neighbour_unit_;
  std::map<std::pair<int, int>, int> flow_numbers_;
};

}  // namespace

PlacementProblem placement_problem(const Books& books, const PlanRequest& request, const Draft& draft,
                                   bool may_overload) {
  return ProblemBuilder(books, request, draft, may_overload).build();
}

}  // namespace mscsim
