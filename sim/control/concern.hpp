#pragma once

#include <vector>

#include "control/books.hpp"
#include "model/dimensions.hpp"

namespace mscsim {

/// The applications on whose behalf a plan is made or judged, and all their operators.
struct Concern {
  Concern(const Books& books, std::vector<AppId> applications);

  /// An operator's entry in what `visits_to` gives for these operators; 0 if it is not among them.
  [[nodiscard]] double visits_of(const std::vector<double>& visits, OperatorId id) const {
    const int position = position_in(operators, id);
    return position == none ? 0 : visits[position];
  }

  std::vector<AppId> apps;
  std::vector<OperatorId> operators;  ///< By increasing id.
  std::vector<OperatorId> sinks;      ///< One entry for each application that ends there.
  ByDimension scales;                 ///< What each dimension of their cost is divided by.
};

/// For each of `operators`, the share of the records reaching `sinks` that came through it.
std::vector<double> visits_to(const Books& books, const std::vector<OperatorId>& operators,
                              const std::vector<OperatorId>& sinks);

/// The share of an operator's records that come by one input.
double input_share(const Books& books, OperatorId consumer, const Input& input);

/// The seconds that a record is expected to spend in a replica that has `share` of an operator and `load`.
/// It queues, by Kingman's formula, only if `poisson` arrivals or its own service are random.
double replica_delay(const Books& books, OperatorId id, double share, double load, int engine, bool poisson);

/// Whether any source among `operators` has Poisson arrivals.
bool has_poisson_source(const Books& books, const std::vector<OperatorId>& operators);

/// Mean latency, as far as it comes from operators and edges that are booked.
struct ExpectedLatency {
  double processing = 0;
  double network = 0;
};
ExpectedLatency booked_latency(const Books& books, const std::vector<OperatorId>& operators,
                               const std::vector<double>& visits);

}  // namespace mscsim
