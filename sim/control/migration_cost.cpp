#include "control/migration_cost.hpp"

#include <map>

namespace mscsim {
namespace {

struct Shipment {
  double bytes;
  int change;
  bool operator<(const Shipment& other) const { return bytes < other.bytes; }
};

/// Transfers share the route between two sites, or within a site the link of the node that sends.
using Lane = std::tuple<int, int, NodeId>;

}  // namespace

double transfer_bandwidth(const Books& books, int from, int to) {
  const Route& route = books.platform().topology.route(from, to);
  if (from == to) return route.bandwidth;
  if (!route.exists) return 0;
  const auto& sites = books.platform().sites;
  double bandwidth = books.platform().xml_file.empty() ? std::min(sites[from].lan_bandwidth, sites[to].lan_bandwidth)
                                                       : route.bandwidth;
  for (const int channel : route.channels) {
    const double whole = books.ledger().bandwidth()[channel];
    bandwidth = std::min(bandwidth, std::max(whole - books.ledger().traffic()[channel], whole / 2));
  }
  return bandwidth;
}

std::vector<MoveEstimate> estimate_moves(const Books& books, const std::vector<OperatorPlan>& changes) {
  const Platform& platform = books.platform();
  std::vector<MoveEstimate> moves(changes.size());
  std::map<Lane, std::vector<Shipment>> lanes;
  for (int i = 0; i < count_of(changes); ++i) {
    if (changes[i].before.empty()) continue;
    const Redeployment change = redeployment(changes[i].before, changes[i].after);
    moves[i].moved = change.moved;
    for (const auto& [from, to, share] : change.handovers) {
      const double bytes = share * books.flow()[changes[i].id].spec->state;
      if (bytes == 0 || from.node == to.node || !books.ledger()[from.node].up) continue;
      moves[i].bytes += bytes;
      moves[i].wan_bytes += from.site == to.site ? 0 : bytes;
      moves[i].egress_money += bytes / 1e9 * platform.topology.route(from.site, to.site).egress_price;
      lanes[{from.site, to.site, from.site == to.site ? from.node : NodeId{}}].push_back({bytes, i});
    }
  }
  for (auto& [lane, shipments] : lanes) {
    const auto [from, to, sender] = lane;
    std::stable_sort(shipments.begin(), shipments.end());
    double finished = 0;
    for (int done = 0; done < count_of(shipments); ++done) {
      const auto [bytes, change] = shipments[done];
      const double sent_by_then = finished + bytes * (count_of(shipments) - done);
      const double seconds = sent_by_then / transfer_bandwidth(books, from, to);
      moves[change].pause = std::max(moves[change].pause, seconds + platform.topology.route(from, to).latency);
      finished += bytes;
    }
  }
  for (int i = 0; i < count_of(changes); ++i) {
    if (moves[i].moved > 0) moves[i].pause += restart_time(platform, changes[i].after);
  }
  return moves;
}

ByDimension migration_costs(const Books& books, const MoveEstimate& move) {
  const double horizon = books.settings().monitor.horizon;
  // Over a link that is down the pause has no end; a huge one keeps the sums finite.
  const double pause = std::min(move.pause, 1e6 * horizon);
  ByDimension costs;
  costs[Dimension::throughput] = pause / horizon;
  costs[Dimension::processing_latency] = pause * pause / (2 * horizon);
  costs[Dimension::communication] = move.wan_bytes / horizon;
  costs[Dimension::money] = move.egress_money * 3600 / horizon;
  costs[Dimension::migration] = move.moved;
  return costs;
}

ByDimension migration_costs(const Books& books, const Concern& concern, const std::vector<OperatorPlan>& changes,
                            const std::vector<MoveEstimate>& moves) {
  MoveEstimate all;
  std::vector<double> pauses(concern.operators.size());
  for (int i = 0; i < count_of(changes); ++i) {
    all.moved += moves[i].moved;
    all.wan_bytes += moves[i].wan_bytes;
    all.egress_money += moves[i].egress_money;
    pauses[position_in(concern.operators, changes[i].id)] = moves[i].pause;
  }
  double offered = 0;
  for (const AppId app : concern.apps) {
    double longest = 0;
    for (const OperatorId id : books.flow()[app].operators) {
      longest = std::max(longest, pauses[position_in(concern.operators, id)]);
    }
    const double rate = books.offered_rate(app);
    offered += rate;
    all.pause += rate > 0 ? rate * longest : 0;
  }
  if (offered > 0) all.pause /= offered;
  return migration_costs(books, all);
}

}  // namespace mscsim
