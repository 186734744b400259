#pragma once

#include "runtime/fluid/latency_mix.hpp"

namespace mscsim {

/// A replica as a queue. Variabilities are squared coefficients of variation: 0 if regular, 1 if exponential.
struct Station {
  double service = 0;           ///< Seconds that a record takes with the node to itself.
  double own_utilization = 0;   ///< The share of the node that the replica uses,
  double node_utilization = 0;  ///< and that all its replicas use.
  double arrival_variability = 0;
  double service_variability = 0;
  int queue = 0;
};

struct Passage {
  Delay delay;
  double departure_variability = 0;
};

/// Service and queueing, by Kingman's formula on the share of the node that the other replicas leave.
/// Exact for M/M/1 and, in the mean, for M/D/1. Regular arrivals and constant service do not queue.
Passage pass_through(const Station& station);

}  // namespace mscsim
