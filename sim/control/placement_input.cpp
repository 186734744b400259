#include "control/placement_input.hpp"

#include <map>

#include "control/migration_cost.hpp"
#include "model/disjoint_sets.hpp"

namespace mscsim {
namespace {

/// With more units than this, fragments matter little and fitting them would be slow.
constexpr int most_units_fitted = 64;

class ProblemBuilder {
 public:
  ProblemBuilder(const Books& books, const PlanRequest& request, const Draft& draft, bool may_overload)
      : books_(books),
        platform_(books.platform()),
        request_(request),
        concern_(*request.concern),
        draft_(draft),
        neighbour_unit_(books.ledger().choices().size(), none),
        poisson_(has_poisson_source(books, concern_.operators)) {
    problem_.may_overload = may_overload;
  }

  PlacementProblem build() && {
    describe_platform();
    std::vector<OperatorId> sinks;
    for (const AppId app : concern_.apps) {
      sinks.insert(sinks.end(), books_.flow()[app].sinks.begin(), books_.flow()[app].sinks.end());
    }
    visits_ = visits_to(books_, concern_.operators, sinks);
    for (const Draft::Unit& unit : draft_.units) problem_.units.push_back(describe(unit));
    if (request_.keep_groups) join_groups();
    for_each_stream(visits_, [&](int from, int to, const Input& input, double share, double visits) {
      PlacementFlow& flow = problem_.flows[flow_between(from, to)];
      flow.bytes += share * books_.bytes_on(input);
      flow.records += share * books_.output_rate(input.from);
      flow.visits += visits;
    });
    for (int site = 0; site < count_of(problem_.sites); ++site) discount_fragments(site);
    if (request_.keep_slas) {
      for (const AppId app : concern_.apps) add_sla(app);
    }
    return std::move(problem_);
  }

 private:
  void describe_platform() {
    const Ledger& ledger = books_.ledger();
    problem_.platform = &platform_;
    problem_.node_capacity = platform_.capacity * request_.utilization;
    problem_.choices = ledger.choices();
    for (int site = 0; site < count_of(platform_.sites); ++site) {
      const double paid = books_.settings().pack ? ledger.spare(site, problem_.node_capacity) : 0;
      problem_.sites.push_back({paid + ledger.nodes_free(site) * problem_.node_capacity, paid, ledger.load(site)});
      if (!problem_.may_overload) continue;
      const int nodes = ledger.nodes_free(site) + ledger.nodes_in_use(site);
      problem_.sites.back().room = nodes * problem_.node_capacity - ledger.load(site);
    }
    problem_.channel_bandwidth = ledger.bandwidth();
    problem_.channel_traffic = ledger.traffic();
    problem_.weights = books_.settings().objective;
    problem_.scales = concern_.scales;
  }

  /// Room on nodes in use is free of charge only as far as the units really fit into its fragments.
  /// A site that holds a pinned unit or a neighbour is spared this: later applications will fill a node that is opened
  /// there, so leaving for a fragment elsewhere would cost traffic and save almost nothing.
  void discount_fragments(int site) {
    SiteRoom& room = problem_.sites[site];
    if (room.paid_room == 0 || count_of(draft_.units) > most_units_fitted) return;
    std::vector<double> loads;
    for (const PlacementUnit& unit : problem_.units) {
      double load = infinity;
      for (const EngineOffer& offer : platform_.sites[site].engines) {
        load = std::min(load, unit.load[books_.ledger().choice_of(site, offer.engine)]);
      }
      if (load < infinity && confined_to(unit, site)) return;
      if (load > 0 && load < infinity) loads.push_back(load);
    }
    std::ranges::sort(loads, std::greater<>());
    std::vector<double> nodes = books_.ledger().lightest_loads(site, count_of(loads));
    double fitted = 0;
    bool all_fit = true;
    for (const double load : loads) {
      const auto node = std::find_if(nodes.rbegin(), nodes.rend(),
                                     [&](double used) { return fits(used + load, problem_.node_capacity); });
      all_fit = all_fit && node != nodes.rend();
      if (node == nodes.rend()) continue;
      *node += load;
      fitted += load;
    }
    if (!all_fit) room.paid_room = std::min(room.paid_room, fitted);
  }

  [[nodiscard]] bool confined_to(const PlacementUnit& unit, int site) const {
    for (int c = 0; c < count_of(unit.load); ++c) {
      if (unit.load[c] < infinity && problem_.choices[c].site != site) return false;
    }
    return true;
  }

  [[nodiscard]] double visits_of(const std::vector<double>& visits, OperatorId id) const {
    const int position = position_in(concern_.operators, id);
    return position == none ? 0 : visits[position];
  }

  [[nodiscard]] PlacementUnit describe(const Draft::Unit& unit) const {
    const int choices = count_of(problem_.choices);
    PlacementUnit placed{books_.flow()[draft_.ops[draft_.pieces[unit.pieces[0]].op].id].name,
                         std::vector<double>(choices), std::vector<double>(choices)};
    double most_state = -1;
    for (const int index : unit.pieces) {
      const Draft::Piece& piece = draft_.pieces[index];
      const Draft::Op& op = draft_.ops[piece.op];
      const MergedOperator& merged = books_.flow()[op.id];
      const double visits = visits_of(visits_, op.id) * piece.share;
      for (int c = 0; c < choices; ++c) {
        const double load = piece.share * op.load[c];
        placed.load[c] += op.load[c] < infinity ? load : infinity;
        if (op.load[c] == infinity || visits == 0) continue;
        placed.delay[c] +=
            visits * replica_delay(books_, op.id, piece.share, load, problem_.choices[c].engine, poisson_);
      }
      placed.memory += merged.spec->memory_at(piece.share);
      placed.source = placed.source || merged.is_source();
      placed.offered += merged.is_source() ? piece.share * books_[op.id].rate : 0;
      if (piece.origin != nullptr && merged.spec->state * piece.share > most_state) {
        most_state = merged.spec->state * piece.share;
        placed.current = books_.ledger().choice_of(piece.origin->site, piece.origin->engine);
      }
    }
    placed.replicas = count_of(unit.pieces);
    for (int c = 0; c < choices; ++c) placed.load[c] = room_taken(unit, placed, c);
    if (placed.current != none) price_moves(unit, placed);
    return placed;
  }

  /// What a unit takes of a site's room, which counts each node at its planned capacity.
  [[nodiscard]] double room_taken(const Draft::Unit& unit, const PlacementUnit& placed, int c) const {
    const Choice& choice = problem_.choices[c];
    const double load = placed.load[c];
    const double memory = placed.memory + placed.replicas * platform_.engines[choice.engine].memory;
    if (load == infinity || !fits(memory, platform_.sites[choice.site].node_memory)) return infinity;
    if (!fits(load, problem_.node_capacity) && placed.replicas > 1) return infinity;
    if (!fits(load, platform_.capacity)) {
      if (problem_.may_overload) return load;
      return placed.current == c && !request_.resplit ? std::min(load, problem_.node_capacity) : infinity;
    }
    if (books_.settings().pack) return std::min(load, problem_.node_capacity);
    const bool joins = unit.anchor && unit.anchor->site == choice.site &&
                       fits(books_.ledger()[unit.anchor->node].load + load, problem_.node_capacity);
    return joins ? 0 : problem_.node_capacity;
  }

  void price_moves(const Draft::Unit& unit, PlacementUnit& placed) const {
    placed.move_price.resize(problem_.choices.size());
    for (int c = 0; c < count_of(problem_.choices); ++c) {
      const Choice& choice = problem_.choices[c];
      MoveEstimate move;
      double restart = 0;
      for (const int index : unit.pieces) {
        const Draft::Piece& piece = draft_.pieces[index];
        const Replica* from = piece.origin;
        if (from == nullptr || (from->site == choice.site && from->engine == choice.engine)) continue;
        restart = platform_.restart_of(choice.engine);
        const double bytes = piece.share * books_.flow()[draft_.ops[piece.op].id].spec->state;
        if (bytes == 0 || from->site == choice.site) continue;
        const Route& route = platform_.topology.route(from->site, choice.site);
        if (!route.exists) placed.load[c] = infinity;
        move.wan_bytes += bytes;
        move.egress_money += bytes / 1e9 * route.egress_price;
        move.pause += bytes / transfer_bandwidth(books_, from->site, choice.site);
      }
      move.pause += restart;
      if (request_.price_moves) {
        placed.move_price[c] = weighted_cost(migration_costs(books_, move), problem_.weights, problem_.scales);
      }
    }
  }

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
      const double edge_visits = visits_of(visits, consumer) * input_share(books_, consumer, input);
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
        if (const double factor = delay_factor(unit, visits); factor > 0) limit.units.emplace_back(unit, factor);
      }
      std::map<int, double> flows;
      for_each_stream(visits, [&](int from, int to, const Input&, double, double share) {
        if (share > 0) flows[flow_between(from, to)] += share;
      });
      limit.flows.assign(flows.begin(), flows.end());
      problem_.latency_limits.push_back(std::move(limit));
    }
  }

  /// A unit's delay as one sink sees it, over its delay as all sinks do; taken at the unit's first choice.
  [[nodiscard]] double delay_factor(int unit, const std::vector<double>& visits) const {
    const PlacementUnit& placed = problem_.units[unit];
    const int c = static_cast<int>(std::ranges::min_element(placed.load) - placed.load.begin());
    if (placed.load[c] == infinity || placed.delay[c] == 0) return 0;
    double delay = 0;
    for (const int index : draft_.units[unit].pieces) {
      const Draft::Piece& piece = draft_.pieces[index];
      const Draft::Op& op = draft_.ops[piece.op];
      delay +=
          visits_of(visits, op.id) * piece.share *
          replica_delay(books_, op.id, piece.share, piece.share * op.load[c], problem_.choices[c].engine, poisson_);
    }
    return delay / placed.delay[c];
  }

  const Books& books_;
  const Platform& platform_;
  const PlanRequest& request_;
  const Concern& concern_;
  const Draft& draft_;
  PlacementProblem problem_;
  std::vector<int> neighbour_unit_;
  std::map<std::pair<int, int>, int> flow_numbers_;
  std::vector<double> visits_;
  bool poisson_;
};

}  // namespace

PlacementProblem placement_problem(const Books& books, const PlanRequest& request, const Draft& draft,
                                   bool may_overload) {
  return ProblemBuilder(books, request, draft, may_overload).build();
}

}  // namespace mscsim
