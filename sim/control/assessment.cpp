#include "control/assessment.hpp"

#include <set>

namespace mscsim {
namespace {

constexpr double served_in_breach = 0.5;

/// What a set of operators holds of one node.
struct Holding {
  double load = 0;
  double heaviest = 0;
  double load_times_exponent = 0;
  int replicas = 0;
};

std::map<NodeId, Holding> holdings(const Books& books, const std::vector<OperatorId>& operators) {
  std::map<NodeId, Holding> held;
  for (const OperatorId id : operators) {
    for (int r = 0; r < count_of(books[id].replicas); ++r) {
      Holding& holding = held[books[id].replicas[r].node];
      holding.load += books[id].claims[r].load;
      holding.heaviest = std::max(holding.heaviest, books[id].claims[r].load);
      holding.load_times_exponent += books[id].claims[r].load * books.flow()[id].spec->cost_exponent;
      ++holding.replicas;
    }
  }
  return held;
}

/// The most work that one replica gets on an overloaded node.
double fair_level(const Books& books, NodeId node) {
  std::vector<double> loads;
  for (const OperatorId id : sorted_unique(books.ledger()[node].tenants)) {
    for (int r = 0; r < count_of(books[id].replicas); ++r) {
      if (books[id].replicas[r].node == node) loads.push_back(books[id].claims[r].load);
    }
  }
  std::ranges::sort(loads);
  double left = books.platform().capacity;
  int sharing = count_of(loads);
  for (; sharing > 1 && loads[loads.size() - sharing] * sharing < left; --sharing)
    left -= loads[loads.size() - sharing];
  return left / sharing;
}

/// The multiple of their believed rates at which operators fill a node's LAN link with their own streams.
double lan_headroom(const Books& books, const std::vector<OperatorId>& operators) {
  std::map<std::pair<NodeId, bool>, double> traffic;
  const auto add = [&](const Replicas& own, const Replicas& others, double bytes, bool outward) {
    for (const Replica& replica : own) {
      double remote = 0;
      for (const Replica& other : others) remote += other.node == replica.node ? 0 : other.share;
      if (remote > 0) traffic[{replica.node, outward}] += bytes * replica.share * remote;
    }
  };
  for (const OperatorId id : operators) {
    for (const Input& input : books.flow()[id].inputs) {
      add(books[input.from].replicas, books[id].replicas, books.bytes_on(input), true);
      add(books[id].replicas, books[input.from].replicas, books.bytes_on(input), false);
    }
  }
  double factor = infinity;
  for (const auto& [link, bytes] : traffic) {
    factor = std::min(factor, books.platform().sites[books.layout().site_of(link.first)].lan_bandwidth / bytes);
  }
  return factor;
}

/// The multiple of its believed rates at which an application could run.
double headroom(const Books& books, const std::vector<OperatorId>& operators) {
  const Ledger& ledger = books.ledger();
  const double capacity = books.platform().capacity;
  double factor = lan_headroom(books, operators);
  for (const auto& [node, own] : holdings(books, operators)) {
    if (!ledger[node].up) return 0;
    if (own.load == 0) continue;
    const double left_to_it = (capacity - ledger[node].load + own.load) / own.load;
    const double fair = fits(ledger[node].load, capacity) ? 1 : fair_level(books, node) / own.heaviest;
    const double of_load = std::max(left_to_it, fair);
    const double exponent = own.load_times_exponent / own.load;
    factor = std::min(factor, exponent == 1 || exponent <= 0 ? of_load : std::pow(of_load, 1 / exponent));
  }
  std::map<int, double> traffic;
  for (const OperatorId id : operators) {
    for (const auto& [channel, bytes] : books[id].traffic) traffic[channel] += bytes;
  }
  for (const auto& [channel, own] : traffic) {
    if (own == 0) continue;
    const double bandwidth = ledger.bandwidth()[channel];
    const double all = std::max(own, ledger.traffic()[channel]);
    factor = std::min(factor, std::max((bandwidth - all + own) / own, bandwidth / all));
  }
  return factor;
}

bool breaks_latency_sla(const Books& books, const MergedApplication& app) {
  if (app.declared.sla.latency == infinity) return false;
  return std::ranges::any_of(app.sinks, [&](OperatorId sink) {
    const auto latency = booked_latency(books, app.operators, visits_to(books, app.operators, {sink}));
    return latency.processing + latency.network > app.declared.sla.latency;
  });
}

double unserved_share(const Books& books, const Concern& concern, const std::vector<double>& backlogs) {
  double due = 0;
  double served = 0;
  for (int i = 0; i < count_of(concern.apps); ++i) {
    const MergedApplication& app = books.flow()[concern.apps[i]];
    const double offered = books.offered_rate(concern.apps[i]);
    if (offered == 0) continue;
    const double demand = offered + (backlogs.empty() ? 0 : backlogs[i] / books.settings().monitor.horizon);
    due += demand;
    served += std::min(demand, offered * headroom(books, app.operators)) *
              (breaks_latency_sla(books, app) ? served_in_breach : 1);
  }
  return due > 0 && !fits(due, served) ? 1 - served / due : 0;
}

/// The dimensions that follow from where things are, given each operator's input rate and load.
template <class RateOf, class LoadOf>
Assessment resources_used(const Books& books, const Concern& concern, RateOf&& rate_of, LoadOf&& load_of) {
  const Platform& platform = books.platform();
  Assessment assessment;
  ByDimension& costs = assessment.apart_from_nodes;
  for (const auto& [node, own] : holdings(books, concern.operators)) {
    const Ledger::Node& all = books.ledger()[node];
    const double share = all.load > 0 ? own.load / all.load : static_cast<double>(own.replicas) / count_of(all.tenants);
    assessment.nodes[books.layout().site_of(node)] += own.replicas == count_of(all.tenants) ? 1 : share;
  }
  for (const OperatorId id : concern.operators) {
    const auto sites = shares_by_site(books[id].replicas);
    assessment.load += load_of(id);
    for (const Claim& claim : books[id].claims) costs[Dimension::memory] += claim.memory;
    for (const auto& [site, share] : sites) {
      const double watts = platform.sites[site].busy_watts - platform.sites[site].idle_watts;
      costs[Dimension::energy] += share * load_of(id) / platform.capacity * watts;
    }
    for (const Input& input : books.flow()[id].inputs) {
      const double bytes = rate_of(input.from) * books.flow()[input.from].spec->selectivity * input.record_size;
      for (const auto& [from, sent] : shares_by_site(books[input.from].replicas)) {
        for (const auto& [to, taken] : sites) {
          if (from == to) continue;
          costs[Dimension::communication] += bytes * sent * taken;
          costs[Dimension::money] += bytes * sent * taken * 3600 / 1e9 * platform.topology.route(from, to).egress_price;
        }
      }
    }
  }
  return assessment;
}

}  // namespace

ByDimension Assessment::costs(const Platform& platform) const {
  ByDimension all = apart_from_nodes;
  for (const auto& [site, count] : nodes) {
    all[Dimension::cpu] += count;
    all[Dimension::money] += count * platform.sites[site].node_price;
    all[Dimension::energy] += count * platform.sites[site].idle_watts;
  }
  return all;
}

Assessment assess(const Books& books, const Concern& concern, const std::vector<double>& backlogs) {
  Assessment assessment = resources_used(
      books, concern, [&](OperatorId id) { return books[id].rate; }, [&](OperatorId id) { return books[id].load(); });
  const auto latency = booked_latency(books, concern.operators, visits_to(books, concern.operators, concern.sinks));
  assessment.apart_from_nodes[Dimension::processing_latency] = latency.processing;
  assessment.apart_from_nodes[Dimension::network_latency] = latency.network;
  assessment.apart_from_nodes[Dimension::throughput] = unserved_share(books, concern, backlogs);
  return assessment;
}

Assessment assess_measured(const Books& books, const Concern& concern, const AppSample& sample) {
  const auto measured = [&](OperatorId id) { return sample.operators[position_in(concern.operators, id)]; };
  Assessment assessment = resources_used(
      books, concern, [&](OperatorId id) { return measured(id).input_rate; },
      [&](OperatorId id) { return measured(id).load; });
  ByDimension& costs = assessment.apart_from_nodes;
  costs[Dimension::throughput] = std::max(0.0, sample.shortfall);
  costs[Dimension::network_latency] = sample.network_latency;
  costs[Dimension::processing_latency] =
      std::max(0.0, sample.latency - sample.network_latency - sample.waiting_latency);
  return assessment;
}

PlanSummary summarise_plan(const Books& books) {
  PlanSummary plan;
  std::set<int> clusters;
  for (const OperatorId id : books.flow().operators()) {
    const MergedOperator& op = books.flow()[id];
    plan.load += books[id].load();
    plan.load_unmerged += books[id].load() * count_of(op.users);
    for (const Replica& replica : books[id].replicas) clusters.insert(replica.cluster);
    for (const Input& input : op.inputs) {
      plan.traffic += books.bytes_on(input);
      plan.traffic_unmerged += books.bytes_on(input) * count_of(op.users);
      for (const Replica& from : books[input.from].replicas) {
        for (const Replica& to : books[id].replicas) {
          if (from.cluster != to.cluster) plan.cost += books.bytes_on(input) * from.share * to.share;
        }
      }
    }
  }
  plan.clusters = count_of(clusters);
  return plan;
}

}  // namespace mscsim
