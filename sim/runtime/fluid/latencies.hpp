#pragma once

#include <queue>
#include <vector>

#include "runtime/fluid/fluid_operator.hpp"
#include "runtime/fluid/resources.hpp"

namespace mscsim {

/// Each operator's latency, which depends on all that shares its nodes and links. So operators are first described
/// as stations, as their rates become known, and their latencies follow once all rates are.
class Latencies {
 public:
  Latencies(const World& world, const RateSolver& solver, FluidResources& resources, FluidOperators& operators)
      : world_(world), solver_(solver), resources_(resources), operators_(operators) {}

  /// An operator's rates and service times are up to date, as are those of its producers.
  void describe(OperatorId id);
  /// A resource's load may have changed.
  void load_changed(int resource);
  /// An operator has come to its nodes and links, or is about to leave them.
  void disturb_neighbours(OperatorId id);
  /// Appends the applications whose own operators have been described anew, and those that only neighbours affect.
  void refresh(std::vector<AppId>& changed, std::vector<AppId>& jostled);

 private:
  void mark(OperatorId id);
  void mark_users(int resource);
  Train describe_inputs(OperatorId id);
  Train describe_links(OperatorId id, int index);
  void refresh(OperatorId id);
  void serve(OperatorId id, const Irregularity& arrivals);
  Irregularity receive(OperatorId id);
  Passage cross(OperatorId id, int index);
  Passage pass(const Station& station, const Irregularity& arrivals);

  /// Kept until the resource's uses change. An operator's stations stay where they are until it is wired again.
  struct Users {
    std::int64_t version = none;
    std::vector<OperatorId> owners;
    std::vector<const Station*> stations;
    int others = 0;
  };
  const Users& users_of(int resource);

  World world_;
  const RateSolver& solver_;
  FluidResources& resources_;
  FluidOperators& operators_;
  std::priority_queue<OperatorId, std::vector<OperatorId>, std::greater<>> stale_;
  std::vector<Users> users_;  ///< By resource.
};

}  // namespace mscsim
