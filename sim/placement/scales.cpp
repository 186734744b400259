#include "placement/scales.hpp"

#include <algorithm>

#include "placement/objective.hpp"

namespace mscsim {

ByDimension objective_scales(const Footprint& footprint, const Platform& platform) {
  constexpr double latency_without_sla = 0.1;
  double node_price = 0;
  double egress_price = 0;
  double watts = 0;
  double overhead = 0;
  for (const Site& site : platform.sites) {
    node_price = std::max(node_price, site.node_price);
    watts = std::max({watts, site.busy_watts, site.idle_watts});
  }
  for (const Route& route : platform.topology.routes) egress_price = std::max(egress_price, route.egress_price);
  for (const Engine& engine : platform.engines) overhead = std::max(overhead, engine.memory);
  const double nodes = std::max(1.0, nodes_for(footprint.load, platform.capacity));
  const double latency = footprint.latency_sla < infinity ? footprint.latency_sla : latency_without_sla;

  ByDimension scales;
  scales[Dimension::throughput] = 1;
  scales[Dimension::communication] = footprint.edge_bytes;
  scales[Dimension::processing_latency] = latency;
  scales[Dimension::network_latency] = latency;
  scales[Dimension::cpu] = nodes;
  scales[Dimension::memory] = footprint.memory + footprint.replicas * overhead;
  scales[Dimension::migration] = footprint.replicas;
  scales[Dimension::money] = nodes * node_price + gigabytes_an_hour(footprint.edge_bytes) * egress_price;
  scales[Dimension::energy] = nodes * watts;
  for (double& scale : scales.values) {
    if (!(scale > 0)) scale = 1;
  }
  return scales;
}

}  // namespace mscsim
