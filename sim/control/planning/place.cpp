// The place stage: a draft as the problem that placement algorithms take, in which a site is one pool of room.

#include <boost/container_hash/hash.hpp>
#include <map>
#include <numeric>
#include <unordered_map>

#include "control/planning/delays.hpp"
#include "control/planning/node_view.hpp"
#include "control/stopwatch.hpp"
#include "model/disjoint_sets.hpp"
#include "placement/algorithms.hpp"
#include "placement/objective.hpp"

namespace mscsim {
namespace {

/// With more units than this, fragments matter little and fitting them would be slow.
constexpr int most_units_fitted = 64;
/// The weight that settles ties by latency, as a share of all weights.
constexpr double latency_tie_break = 1e-8;
/// What multiplies the weight of throughput when keeping up comes before all else.
constexpr double throughput_priority = 1e4;
constexpr int candidates_to_make_room = 2000;

class ProblemBuilder {
 public:
  ProblemBuilder(const Draft& draft, const std::vector<Unit>& units)
      : draft_(draft),
        graph_(draft.graph),
        units_(units),
        unit_of_(draft.pieces.size()),
        neighbours_(draft.choices.size(), none) {
    for (int unit = 0; unit < count_of(units); ++unit) {
      for (const int piece : units[unit].pieces) unit_of_[piece] = unit;
    }
  }

  PlacementProblem build() && {
    describe_platform();
    const std::vector<double> visits = graph_.visits();
    for (const Unit& unit : units_) problem_.units.push_back(describe_unit(draft_, unit, visits, problem_.weights));
    const Attempt& attempt = draft_.attempt;
    if (attempt.packing_rounds > 0 || attempt.place_singly || attempt.moves_strangers) keep_off_narrow_gaps();
    weigh();
    if (draft_.request.keep_groups) join_groups();
    for (const Subgraph::Edge& edge : graph_.edges) add_flows(edge, visits[edge.to] * edge.share);
    if (count_of(units_) <= most_units_fitted) discount_fragments();
    if (draft_.attempt.keep_slas) {
      for (const Subgraph::App& app : graph_.apps) add_sla(app);
    }
    problem_.complete = is_complete();
    return std::move(problem_);
  }

 private:
  struct Holding {
    int unit;
    double share;
  };
  using Shares = boost::container::small_vector<Holding, 4>;

  void describe_platform() {
    const ControlState& state = draft_.state;
    problem_.platform = &state.platform();
    problem_.choices = draft_.choices;
    problem_.sites = draft_.rooms;
    for (const SiteRoom& room : problem_.sites) {
      if (room.node->capacity < infinity)
        problem_.node_capacity = std::max(problem_.node_capacity, room.node->capacity);
    }
    for (SiteRoom& room : problem_.sites) room.node->capacity = std::min(room.node->capacity, problem_.node_capacity);
    for (const auto& [site, limit] : draft_.attempt.room_limits)
      problem_.sites[site].room = std::min(problem_.sites[site].room, limit);
    for (const Obstacle::Place& place : draft_.attempt.packed_loosely) {
      SiteRoom& room = problem_.sites[place.site];
      room.paid_room = std::min(room.paid_room, place.on_nodes_in_use);
      // Bin packing leaves no two nodes less than half full, so a lighter one says nothing of the next.
      room.node->capacity = std::clamp(place.on_a_new_node, room.node->capacity / 2, room.node->capacity);
    }
    problem_.channel_bandwidth = state.ledger().bandwidth();
    problem_.channel_traffic = state.ledger().traffic();
    for (const Subgraph::Edge& edge : graph_.edges) {
      if (!graph_.touches_scope(edge)) continue;
      for_each_link_crossed(state.platform().topology, edge.input->partitioning, graph_.vertices[edge.from].running(),
                            graph_.vertices[edge.to].running(), [&](int channel, double share) {
                              double& traffic = problem_.channel_traffic[channel];
                              traffic = remainder_of(traffic, share * edge.bytes());
                            });
    }
    problem_.weights = state.settings().objective;
    problem_.scales = graph_.scales;
    problem_.lan_is_free = state.settings().pack;
  }

  /// The most load that one node of a site can still take. A lone replica may have a node however heavy it is.
  [[nodiscard]] double widest_gap(int site) const {
    double widest = 0;
    for (const int pool : draft_.state.layout().pools_at(site)) {
      if (draft_.occupancy.free_nodes(pool) > 0) return infinity;
      const double limit = node_limit(draft_.state.layout().pools()[pool], draft_.shapes[site].fill);
      draft_.occupancy.from_emptiest(pool, [&](double load, NodeId /*node*/) {
        widest = std::max(widest, load > 0 ? limit * (1 + load_tolerance) - load : infinity);
        return false;
      });
    }
    return widest;
  }

  /// A site's room may be in many small gaps. Where the first attempt has fallen short, a unit is kept off the sites
  /// on which no gap can take its heaviest piece, unless that is so of all: packing then says why.
  void keep_off_narrow_gaps() {
    if (!draft_.uniform || draft_.state.platform().broker_costs_work()) return;
    std::vector<double> gaps;
    gaps.reserve(draft_.choices.size());
    for (const Choice& choice : draft_.choices) gaps.push_back(widest_gap(choice.site));
    for (int unit = 0; unit < count_of(units_); ++unit) {
      double heaviest = 0;
      for (const int index : units_[unit].pieces) {
        const Draft::Piece& piece = draft_.pieces[index];
        heaviest = std::max(heaviest, room_taken(draft_, piece, draft_.ops[piece.op].reference));
      }
      std::vector<double> load = problem_.units[unit].load;
      for (int choice = 0; choice < count_of(load); ++choice) load[choice] += heaviest > gaps[choice] ? infinity : 0;
      if (std::ranges::min(load) < infinity) problem_.units[unit].load = std::move(load);
    }
  }

  /// Ties go to the lower latency, unless something is running: for that, staying where it is comes first.
  void weigh() {
    ByDimension& weights = problem_.weights;
    const auto is_new = [](const PlacementUnit& unit) { return unit.current == none; };
    if (std::ranges::all_of(problem_.units, is_new)) {
      const double all = std::accumulate(weights.values.begin(), weights.values.end(), 0.0);
      weights[Dimension::network_latency] += latency_tie_break * all;
    }
    if (draft_.attempt.throughput_first) weights[Dimension::throughput] *= throughput_priority;
  }

  /// The units that hold a vertex, each with its share. Running replicas on one choice stand as one unit without load.
  /// With `by_replica`, there is an entry for each replica.
  Shares units_holding(const Subgraph::Vertex& vertex, bool by_replica = false) {
    Shares units;
    const auto add = [&](int unit, double share) {
      if (by_replica || units.empty() || units.back().unit != unit) units.push_back({unit, 0});
      units.back().share += share;
    };
    if (vertex.in_scope) {
      for (const int piece : draft_.pieces_of(vertex.place_in_scope)) add(unit_of_[piece], draft_.pieces[piece].share);
    } else {
      for (const Replica& replica : vertex.running()) add(neighbour_on(replica, *vertex.merged), replica.share);
    }
    return units;
  }

  int neighbour_on(const Replica& replica, const MergedOperator& op) {
    const int choice = draft_.state.ledger().choice_of(replica.site, replica.engine);
    int& unit = neighbours_[choice];
    if (unit == none) {
      unit = count_of(problem_.units);
      const auto choices = problem_.choices.size();
      problem_.units.push_back({op.name, std::vector<double>(choices, infinity), std::vector<double>(choices)});
      problem_.units.back().load[choice] = 0;
    }
    problem_.units[unit].source = problem_.units[unit].source || op.is_source();
    return unit;
  }

  /// Calls `visit(flow, share of the edge)` for each pair of units that an edge of the scope joins.
  template <class Visit>
  void for_each_flow(const Subgraph::Edge& edge, Visit&& visit) {
    if (!graph_.touches_scope(edge)) return;
    const Partitioning partitioning = edge.input->partitioning;
    const Shares producers = units_holding(graph_.vertices[edge.from], !follows_shares(partitioning));
    const Shares consumers = units_holding(graph_.vertices[edge.to], !follows_shares(partitioning));
    for_each_pair(partitioning, producers, consumers, [&](int producer, int consumer, double share) {
      const auto [from, to] = std::pair(producers[producer].unit, consumers[consumer].unit);
      if (from == to) return;
      const auto [known, fresh] = flow_numbers_.try_emplace({from, to}, count_of(problem_.flows));
      if (fresh) problem_.flows.push_back({from, to});
      visit(known->second, share);
    });
  }

  void add_flows(const Subgraph::Edge& edge, double visits) {
    for_each_flow(edge, [&](int number, double share) {
      PlacementFlow& flow = problem_.flows[number];
      flow.bytes += share * edge.bytes();
      flow.records += share * edge.records;
      flow.visits += share * visits;
      flow.visit_bytes += share * visits * edge.input->record_size;
    });
  }

  /// Units that hold operators of one group, directly or through another group, get one number. A group that has
  /// members outside the scope stays with them.
  void join_groups() {
    std::map<std::pair<AppId, std::string_view>, int> first_unit;
    std::vector<std::pair<int, int>> joined;
    std::vector<int> grouped;
    for (const Subgraph::App& app : graph_.apps) {
      for (const int vertex : app.vertices) {
        const std::string& group = graph_.vertices[vertex].spec().group;
        if (group.empty()) continue;
        for (const auto& [unit, share] : units_holding(graph_.vertices[vertex])) {
          joined.emplace_back(first_unit.try_emplace({app.id, group}, unit).first->second, unit);
          grouped.push_back(unit);
        }
      }
    }
    if (grouped.empty()) return;
    DisjointSets groups(count_of(problem_.units));
    for (const auto& [first, unit] : joined) groups.unite(first, unit);
    // Running members that an order has parted cannot all be followed: only the first binds.
    std::vector<bool> bound(problem_.units.size());
    for (const int unit : sorted_unique(std::move(grouped))) {
      const int group = groups.find(unit);
      if (unit >= count_of(units_) && bound[group]) continue;
      if (unit >= count_of(units_)) bound[group] = true;
      problem_.units[unit].group = group;
    }
  }

  /// Room on nodes in use is free of charge only as far as the units really fit into its gaps. A site that holds a
  /// pinned unit or a neighbour is spared this, for the reason that its slivers count.
  void discount_fragments() {
    std::vector<bool> spared(problem_.sites.size());
    for (const PlacementUnit& unit : problem_.units) {
      if (const int site = only_site_of(problem_.choices, unit.load); site != none) spared[site] = true;
    }
    // The choices of a site follow each other.
    for (int first = 0, end = 0; first < count_of(problem_.choices); first = end) {
      const int site = problem_.choices[first].site;
      while (end < count_of(problem_.choices) && problem_.choices[end].site == site) ++end;
      if (!spared[site] && problem_.sites[site].paid_room != 0) discount_fragments(site, first, end);
    }
  }

  void discount_fragments(int site, int first_choice, int end_choice) {
    SiteRoom& room = problem_.sites[site];
    boost::container::small_vector<double, 16> loads;
    for (const PlacementUnit& unit : problem_.units) {
      const double load = *std::min_element(unit.load.begin() + first_choice, unit.load.begin() + end_choice);
      if (load > 0 && load < infinity) loads.push_back(load);
    }
    std::ranges::sort(loads, std::greater<>());
    boost::container::small_vector<double, 16> gaps;
    for (const int pool : draft_.state.layout().pools_at(site)) {
      const double limit = node_limit(draft_.state.layout().pools()[pool], draft_.shapes[site].fill);
      draft_.occupancy.emptiest(pool, count_of(loads),
                                [&](double load) { gaps.push_back(limit * (1 + load_tolerance) - load); });
    }
    std::ranges::sort(gaps);
    double fitted = 0;
    bool all_fit = true;
    for (const double load : loads) {
      const auto gap = std::ranges::find_if(gaps, [&](double left) { return load <= left; });
      all_fit = all_fit && gap != gaps.end();
      if (gap == gaps.end()) continue;
      *gap -= load;
      fitted += load;
    }
    if (!all_fit) room.paid_room = std::min(room.paid_room, fitted);
  }

  void add_sla(const Subgraph::App& app) {
    const Sla& sla = app.declared->sla;
    if (sla.throughput > 0 && app.offered > 0) {
      problem_.most_unserved = std::min(problem_.most_unserved, 1 - sla.records_due(app.offered) / app.offered);
    }
    if (sla.latency == infinity) return;
    sink_visits_.resize(graph_.vertices.size());
    for (const int sink : app.sinks) {
      graph_.visits_to(app, sink, sink_visits_);
      problem_.latency_limits.push_back(latency_limit(app, sink));
    }
  }

  LatencyLimit latency_limit(const Subgraph::App& app, int sink) {
    LatencyLimit limit{app.declared->name + "/" + graph_.vertices[sink].spec().id, app.declared->sla.latency};
    std::map<int, double> units;
    std::map<int, double> flows;
    for (const int index : app.vertices) {
      const Subgraph::Vertex& vertex = graph_.vertices[index];
      const double visits = sink_visits_[index];
      if (visits == 0) continue;
      if (vertex.in_scope) {
        for (const int piece : draft_.pieces_of(vertex.place_in_scope))
          units[unit_of_[piece]] += delay_factor(piece, visits);
      } else {
        limit.fixed += visits * running_delay(vertex);
      }
      for (const int input : vertex.inputs) {
        const Subgraph::Edge& edge = graph_.edges[input];
        for_each_flow(edge, [&](int flow, double share) { flows[flow] += visits * edge.share * share; });
        if (graph_.touches_scope(edge)) continue;
        const EdgeEstimate running =
            estimate_edge(*problem_.platform, edge, graph_.vertices[edge.from].running(), vertex.running());
        limit.fixed += visits * edge.share * (running.network_delay + running.handover_delay);
      }
    }
    limit.units.assign(units.begin(), units.end());
    limit.flows.assign(flows.begin(), flows.end());
    return limit;
  }

  /// A piece's delay as one sink sees it, over its unit's delay as all sinks do; taken at the unit's lightest choice.
  [[nodiscard]] double delay_factor(int index, double visits) const {
    const Draft::Piece& piece = draft_.pieces[index];
    const PlacementUnit& unit = problem_.units[unit_of_[index]];
    const int choice = static_cast<int>(std::ranges::min_element(unit.load) - unit.load.begin());
    if (unit.load[choice] == infinity || unit.delay[choice] == 0) return 0;
    return visits * piece.share * piece_delay(draft_, piece, choice) / unit.delay[choice];
  }

  [[nodiscard]] double running_delay(const Subgraph::Vertex& vertex) const {
    double delay = 0;
    for (int r = 0; r < count_of(vertex.running()); ++r) {
      const Replica& replica = vertex.running()[r];
      const Pool& pool = draft_.state.layout().kind(replica.node);
      delay += replica.share * replica_delay(graph_, vertex, replica, pool, vertex.booking->claims[r].load);
    }
    return delay;
  }

  /// Other clusters could do better, and so could other replicas where queues or a lack of room are in the way.
  [[nodiscard]] bool is_complete() const {
    if (graph_.random || graph_.has_engine_rules || !draft_.uniform || !problem_.lan_is_free ||
        units_.size() < draft_.pieces.size())
      return false;
    double load = 0;
    for (const Draft::Op& op : draft_.ops) load += op.load[op.reference];
    return std::ranges::all_of(problem_.sites,
                               [&](const SiteRoom& room) { return room.room == 0 || fits(load, room.room); });
  }

  const Draft& draft_;
  const Subgraph& graph_;
  const std::vector<Unit>& units_;
  std::vector<int> unit_of_;     ///< By piece.
  std::vector<int> neighbours_;  ///< By choice: the unit that stands for what runs there.
  PlacementProblem problem_;
  std::unordered_map<std::pair<int, int>, int, boost::hash<std::pair<int, int>>> flow_numbers_;
  std::vector<double> sink_visits_;
};

/// Other applications' operators are placed again to make room, not to better their own lot. The search starts from
/// where they run, and repairs that, so it needs few candidates.
std::int64_t budget_for(const Draft& draft) {
  const std::int64_t budget = draft.state.settings().placement_budget;
  return budget == 0 && draft.attempt.moves_strangers ? candidates_to_make_room : budget;
}

Obstacle obstacle_of(const PlacementProblem& problem, const Placement& placement) {
  const bool has_slas = !problem.latency_limits.empty() || problem.most_unserved < 1;
  Obstacle obstacle{Obstacle::Kind::unplaced, placement.obstacle};
  if (placement.binds == Binding::other) obstacle.kind = Obstacle::Kind::constrained;
  if (placement.binds == Binding::sla || (placement.binds == Binding::unknown && has_slas))
    obstacle.kind = Obstacle::Kind::sla;
  obstacle.proven = placement.proven && problem.complete;
  return obstacle;
}

}  // namespace

std::optional<Obstacle> place(Draft& draft, Effort& effort) {
  const ControllerSettings& settings = draft.state.settings();
  const std::vector<Unit> units = units_of(draft);
  PlacementProblem problem = ProblemBuilder(draft, units).build();
  problem.nodes = [&] { return view_of_nodes(draft, units); };
  draft.clusters_bind = units.size() < draft.pieces.size();
  const std::string& algorithm = draft.request.algorithm.empty() ? settings.placement : draft.request.algorithm;
  {
    const Stopwatch watch(effort.timings.place_s);
    draft.placement = checked_placement(algorithm, problem,
                                        {draft.state.seed(), budget_for(draft), settings.placement_cutoff,
                                         settings.threads, draft.state.options_of(algorithm)});
  }
  effort.examined += draft.placement.examined;
  effort.cut_off = effort.cut_off || draft.placement.cut_off;
  if (draft.placement.choice_of.empty()) return obstacle_of(problem, draft.placement);
  for (int unit = 0; unit < count_of(units); ++unit) {
    for (const int piece : units[unit].pieces) draft.pieces[piece].choice = draft.placement.choice_of[unit];
  }
  if (!draft.placement.node_of.empty()) note_nodes(draft, units, problem.nodes());
  return std::nullopt;
}

}  // namespace mscsim
