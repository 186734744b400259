#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <span>
#include <vector>

#include "control/briefing.hpp"
#include "control/state/ledger.hpp"
#include "control/state/route_keeper.hpp"
#include "model/deployment.hpp"
#include "model/measurements.hpp"
#include "model/partitioning.hpp"
#include "model/sparse_table.hpp"
#include "msc/dataflow.hpp"
#include "placement/estimator.hpp"

namespace mscsim {

/// What the controller has decided and believes about one merged operator.
struct Booking {
  double rate = 0;                                  ///< Records a second into it, if nothing is held back.
  Replicas replicas;                                ///< Empty until it is deployed.
  boost::container::small_vector<Claim, 1> claims;  ///< By replica.
  std::vector<std::pair<int, double>> traffic;      ///< Bytes a second of its inputs, by channel.
  /// As declared, until an order overrides them.
  int site = none;
  int engine = none;
  int parallelism = 0;
  double moved_at = -infinity;             ///< When it was last told to migrate.
  std::shared_ptr<const Operator> steady;  ///< If it has a window: as it is at its rate.

  [[nodiscard]] double load() const;
};

/// One operator's part in a plan.
struct OperatorPlan {
  OperatorId id{};
  Replicas before;  ///< Empty for a new operator.
  Replicas after;
};

/// Calls `visit(channel, share)` with the share of an edge's records that cross a link between sites, perhaps several
/// times for one link.
template <class Visit>
void for_each_link_crossed(const Topology& topology, Partitioning partitioning, const Replicas& producers,
                           const Replicas& consumers, Visit&& visit) {
  if (producers.empty() || consumers.empty()) return;
  const auto is_local = [&](const Replica& replica) { return replica.site == consumers[0].site; };
  if (std::ranges::all_of(consumers, is_local) && std::ranges::all_of(producers, is_local)) return;
  const auto cross = [&](int from, int to, double share) {
    if (from == to) return;
    for (const int channel : topology.route(from, to).channels) visit(channel, share);
  };
  if (!follows_shares(partitioning)) {
    return for_each_pair(partitioning, producers, consumers, [&](int from, int to, double share) {
      cross(producers[from].site, consumers[to].site, share);
    });
  }
  const auto takers = shares_by_site(consumers);
  for (const auto& [from, sent] : shares_by_site(producers)) {
    for (const auto& [to, taken] : takers) cross(from, to, sent * taken);
  }
}

/// The controller's picture of the world: what it has admitted, the rates that it believes, and where it has put
/// things. The planner and the policies only read it.
class ControlState {
 public:
  ControlState(Briefing briefing, const NodeLayout& layout);
  ControlState(const ControlState&) = delete;
  ControlState& operator=(const ControlState&) = delete;

  /// Takes in merged applications, as yet on no nodes. Their new sources are believed to go on at their rates.
  void admit(const Merged& merged);
  /// Returns the operators that went with it.
  std::vector<OperatorId> remove(AppId app);

  /// Puts an operator on `replicas`, or nowhere if there are none.
  void book(OperatorId id, const Replicas& replicas);
  void apply(const std::vector<OperatorPlan>& changes);
  void pin(OperatorId id, int site, int engine);
  void fix_parallelism(OperatorId id, int parallelism) { bookings_[id].parallelism = parallelism; }
  void note_move(OperatorId id, double now) { bookings_[id].moved_at = now; }
  void start_cooldown(AppId app, double now) { applications_[app].cooldown_start = now; }

  /// Takes new rates for sources, and books what follows from them downstream. Returns the operators that they reached.
  std::vector<OperatorId> believe(std::span<const std::pair<OperatorId, double>> rates);
  std::vector<OperatorId> believe(OperatorId source, double rate) { return believe({{std::pair(source, rate)}}); }
  /// Books an operator's load again, after the estimator has learnt something about it.
  void reassess(OperatorId id) { account_load(id); }
  /// Notes how far behind an application is.
  void note_progress(const AppSample& sample);
  /// The routes follow at the next `update_routes`, since many links may change at once.
  void set_link(int channel, double bandwidth, double latency);
  void update_routes();

  [[nodiscard]] const Booking& operator[](OperatorId id) const { return bookings_[id]; }
  /// An operator as declared; or, with a window, with the selectivity and state that it has at its believed rate.
  [[nodiscard]] const Operator& spec_of(OperatorId id) const {
    return (*this)[id].steady ? *(*this)[id].steady : *flow_[id].spec;
  }
  /// The estimator's load, and that of checkpoints.
  [[nodiscard]] double expected_load(const Operator& spec, const OperatingPoint& point) const;
  [[nodiscard]] double output_rate(OperatorId id) const { return (*this)[id].rate * spec_of(id).selectivity; }
  /// The records a second that arrive by one of an operator's inputs.
  [[nodiscard]] double rate_on(const Input& input, OperatorId consumer) const {
    return output_rate(input.from) * copies(input.partitioning, count_of((*this)[consumer].replicas));
  }
  /// What the producer sends, however many get a copy.
  [[nodiscard]] double bytes_on(const Input& input) const { return output_rate(input.from) * input.record_size; }
  /// Bytes a second on each of its outgoing edges; their mean if they differ.
  [[nodiscard]] double output_bytes(OperatorId id) const;
  /// What one replica needs, the engine's overhead included.
  [[nodiscard]] double memory_of(OperatorId id, const Replica& replica) const;
  /// The part of its load that is writing to and reading from brokers.
  [[nodiscard]] double broker_load(OperatorId id) const;
  /// Work units a second that its replicas could do, each with a core to itself.
  [[nodiscard]] double core_capacity(OperatorId id) const;

  [[nodiscard]] std::span<const OperatorId> sources_of(AppId app) const {
    return {applications_[app].sources.data(), applications_[app].sources.size()};
  }
  /// Records a second that an application's sources are believed to offer.
  [[nodiscard]] double offered_rate(AppId app) const;
  /// Records that waited for it when it was last sampled.
  [[nodiscard]] double backlog(AppId app) const { return applications_[app].backlog; }
  /// Whether it was then falling behind, or had yet to catch up.
  [[nodiscard]] bool behind(AppId app) const { return applications_[app].behind; }
  /// Start of the cool-down: the last migration of one of its own operators, or one made on its behalf.
  [[nodiscard]] double cooldown_start(AppId app) const { return applications_[app].cooldown_start; }
  [[nodiscard]] bool cooling(AppId app, double now) const {
    return now < cooldown_start(app) + settings().policy.cooldown;
  }
  /// The first cluster number that no replica has had.
  [[nodiscard]] int unused_cluster() const { return unused_cluster_; }

  [[nodiscard]] const Briefing& briefing() const { return briefing_; }
  /// Its topology has the routes as they are believed to be now.
  [[nodiscard]] const Platform& platform() const { return briefing_.platform; }
  [[nodiscard]] const ControllerSettings& settings() const { return briefing_.settings; }
  /// The keys that the experiment sets for an algorithm.
  [[nodiscard]] Options options_of(std::string_view algorithm) const;
  /// Whether loads are simply as declared: the same on every site, and never learnt.
  [[nodiscard]] bool has_declared_loads() const { return settings().estimator == "analytic"; }
  [[nodiscard]] std::uint64_t seed() const { return briefing_.seed; }
  [[nodiscard]] const NodeLayout& layout() const { return layout_; }
  [[nodiscard]] const Dataflow& flow() const { return flow_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  Ledger& ledger() { return ledger_; }
  [[nodiscard]] const CostEstimator& estimator() const { return *estimator_; }
  CostEstimator& estimator() { return *estimator_; }

  // For programs that try a change and take it back. The planner never does.

  /// Merges an application in, at its rates of `now`.
  Merge add(AppId app, const Application& application, double now, bool share);
  /// Undoes the latest `add`.
  void withdraw(AppId app);
  void revert(const std::vector<OperatorPlan>& changes);

 private:
  struct App {
    boost::container::small_vector<OperatorId, 2> sources;  ///< Increasing.
    double backlog = 0;
    bool behind = false;
    double cooldown_start = -infinity;
  };

  void derive_rate(OperatorId id);
  void expect_users_of(OperatorId source) const;
  /// Books what follows downstream from a change at an operator. Returns the operators that it reached.
  std::vector<OperatorId> propagate(std::vector<OperatorId> changed);
  void release(OperatorId id);
  void account(OperatorId id);
  /// Brings the loads of its claims up to date, where its replicas have not changed.
  void account_load(OperatorId id);
  void account_traffic(OperatorId id);
  void account_neighbours(OperatorId id);
  void unbook_private(AppId app);
  [[nodiscard]] double load_of(OperatorId id, const Replica& replica) const;
  [[nodiscard]] double broker_load(OperatorId id, const Replica& replica) const;

  Briefing briefing_;
  const NodeLayout& layout_;
  Dataflow flow_;
  Ledger ledger_;
  std::unique_ptr<CostEstimator> estimator_;
  SparseTable<OperatorId, Booking> bookings_;
  Table<AppId, App> applications_;
  int unused_cluster_ = 0;
  RouteKeeper routes_;
};

/// The pins that an operator declares.
Booking declared_booking(const Platform& platform, const Operator& spec);

}  // namespace mscsim
