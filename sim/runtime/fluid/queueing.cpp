#include "runtime/fluid/queueing.hpp"

namespace mscsim {
namespace {

/// Close to saturation a queue takes longer to reach its steady state than rates stay the same.
constexpr double longest_queue = 1000;

}  // namespace

Passage pass_through(const Station& station) {
  const double variability = (station.arrival_variability + station.service_variability) / 2;
  if (variability == 0 || station.own_utilization == 0) return {{station.service}, station.arrival_variability};
  const double others = std::max(0.0, station.node_utilization - station.own_utilization);
  const double available = std::max(1 - others, station.own_utilization);
  const double service = station.service * (1 + std::min(1.0, 2 * variability) * (1 / available - 1));
  const double busy = station.own_utilization / available;
  // At saturation the source's backlog counts the wait, and only the bounded queue is left to add.
  const double ahead = busy > 1 - 1e-6 ? station.queue : std::min(busy / (1 - busy), longest_queue);
  const double wait = service * variability * ahead;
  const double fixed = station.service_variability > 0 ? 0 : station.service;
  const double variance = station.service_variability * service * service + wait * wait * (2 / busy - 1);
  return {{fixed, service + wait - fixed, variance},
          busy * busy * station.service_variability + (1 - busy * busy) * station.arrival_variability};
}

}  // namespace mscsim
