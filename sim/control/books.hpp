#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "control/ledger.hpp"
#include "model/deployment.hpp"
#include "model/sparse_table.hpp"
#include "msc/dataflow.hpp"
#include "placement/estimator.hpp"

namespace mscsim {

/// What the controller has decided and believes about one merged operator.
struct Booking {
  double rate = 0;                                  ///< Records a second into it, if nothing is held back.
  Replicas replicas;                                ///< Empty while it is being planned.
  boost::container::small_vector<Claim, 1> claims;  ///< By replica.
  std::vector<std::pair<int, double>> traffic;      ///< Bytes a second of its inputs, by channel.
  /// As declared, until an event overrides them.
  int site = none;
  int engine = none;
  int parallelism = 0;

  [[nodiscard]] double load() const;
};

/// One operator's part in a plan.
struct OperatorPlan {
  OperatorId id{};
  Replicas before;  ///< Empty for a new operator.
  Replicas after;
};

/// The controller's picture of the world: the merged graph, the rates that it believes, and where it has put things.
class Books {
 public:
  Books(const Experiment& experiment, const NodeLayout& layout);

  /// Merges an application in. Its new sources are believed to go on at their rates of `now`.
  Merge add(AppId app, const Application& application, double now, bool share);
  /// Returns the operators that went with it.
  std::vector<OperatorId> remove(AppId app);
  /// Undoes the latest `add`.
  void withdraw(AppId app);

  /// Puts an operator on `replicas`, or nowhere if there are none.
  void book(OperatorId id, const Replicas& replicas);
  void apply(const std::vector<OperatorPlan>& changes);
  void revert(const std::vector<OperatorPlan>& changes);
  /// Takes a new rate for a source, and books what follows from it downstream. Returns the operators that it reached.
  std::vector<OperatorId> believe(OperatorId source, double rate);
  /// Books an operator's load again, after the estimator has learnt something about it.
  void reassess(OperatorId id) { account_load(id); }

  [[nodiscard]] const Booking& operator[](OperatorId id) const { return bookings_[id]; }
  void pin(OperatorId id, int site, int engine);
  void fix_parallelism(OperatorId id, int parallelism) { bookings_[id].parallelism = parallelism; }

  [[nodiscard]] double output_rate(OperatorId id) const { return (*this)[id].rate * flow_[id].spec->selectivity; }
  [[nodiscard]] double bytes_on(const Input& input) const { return output_rate(input.from) * input.record_size; }
  /// Bytes a second on each of its outgoing edges; their mean if they differ.
  [[nodiscard]] double output_bytes(OperatorId id) const;
  /// What one replica needs, the engine's overhead included.
  [[nodiscard]] double memory_of(OperatorId id, const Replica& replica) const;
  /// The part of its load that is writing to and reading from brokers.
  [[nodiscard]] double broker_load(OperatorId id) const;
  [[nodiscard]] std::span<const OperatorId> sources_of(AppId app) const {
    return {sources_[app].data(), sources_[app].size()};
  }
  /// Records a second that an application's sources are believed to offer.
  [[nodiscard]] double offered_rate(AppId app) const;

  [[nodiscard]] const Platform& platform() const { return experiment_.platform; }
  [[nodiscard]] const ControllerSettings& settings() const { return experiment_.controller; }
  /// Whether loads are simply as declared: the same on every site, and never learnt.
  [[nodiscard]] bool has_declared_loads() const { return settings().estimator == "analytic"; }
  [[nodiscard]] std::uint64_t seed() const { return experiment_.seed; }
  [[nodiscard]] const NodeLayout& layout() const { return layout_; }
  [[nodiscard]] const Dataflow& flow() const { return flow_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  Ledger& ledger() { return ledger_; }
  [[nodiscard]] const CostEstimator& estimator() const { return *estimator_; }
  CostEstimator& estimator() { return *estimator_; }

 private:
  void release(OperatorId id);
  void account(OperatorId id);
  /// Brings the loads of its claims up to date, where its replicas have not changed.
  void account_load(OperatorId id);
  void account_traffic(OperatorId id);
  void account_neighbours(OperatorId id);
  void unbook_private(AppId app);
  [[nodiscard]] double load_of(OperatorId id, const Replica& replica) const;
  [[nodiscard]] double broker_load(OperatorId id, const Replica& replica) const;

  const Experiment& experiment_;
  const NodeLayout& layout_;
  Dataflow flow_;
  Ledger ledger_;
  std::unique_ptr<CostEstimator> estimator_;
  SparseTable<OperatorId, Booking> bookings_;
  Table<AppId, boost::container::small_vector<OperatorId, 2>> sources_;  ///< Increasing.
};

}  // namespace mscsim
