#include "control/ledger.hpp"

#include <algorithm>
#include <climits>

namespace mscsim {

Ledger::Ledger(const Experiment& experiment, const NodeLayout& layout)
    : platform_(experiment.platform),
      layout_(layout),
      usable_(platform_.capacity * experiment.controller.utilization),
      nodes_(layout.total()),
      listings_(layout.total()),
      sites_(platform_.sites.size()),
      traffic_(platform_.topology.channels.size()) {
  for (int site = 0; site < count_of(sites_); ++site) {
    for (int index = 0; index < layout.size(site); ++index) {
      nodes_[layout.node(site, index)].up = index < platform_.sites[site].nodes;
      note_change(layout.node(site, index));
    }
    first_choices_.push_back(count_of(choices_));
    for (const EngineOffer& offer : platform_.sites[site].engines) {
      choices_.push_back({site, offer.engine, offer.slots, offer.memory});
    }
  }
  for (const Channel& channel : platform_.topology.channels) bandwidth_.push_back(channel.bandwidth);
}

void Ledger::note_change(NodeId node) {
  if (!std::exchange(listings_[node].changed, true)) sites_[layout_.site_of(node)].changed.push_back(node);
}

void Ledger::relist(Pool& pool) const {
  for (const NodeId node : pool.changed) {
    const Node& entry = nodes_[node];
    const Listing now{entry.up, !entry.tenants.empty(), false, entry.load};
    const Listing was = std::exchange(listings_[node], now);
    if (was.up == now.up && was.in_use == now.in_use && was.load == now.load) continue;
    if (was.up && !was.in_use) pool.free.erase(node);
    if (was.up && was.in_use) {
      pool.in_use.erase({was.load, node});
      pool.load = pool.in_use.empty() ? 0 : pool.load - was.load;
      pool.spare = pool.in_use.empty() ? 0 : pool.spare - std::max(0.0, usable_ - was.load);
    }
    if (now.up && !now.in_use) pool.free.insert(node);
    if (now.up && now.in_use) {
      pool.in_use.emplace(now.load, node);
      pool.load += now.load;
      pool.spare += std::max(0.0, usable_ - now.load);
    }
  }
  pool.changed.clear();
}

void Ledger::add(NodeId node, OperatorId tenant, const Claim& claim) {
  Node& entry = nodes_[node];
  entry.tenants.push_back(tenant);
  entry.load += claim.load;
  entry.memory += claim.memory;
  note_change(node);
}

void Ledger::remove(NodeId node, OperatorId tenant, const Claim& claim) {
  Node& entry = nodes_[node];
  entry.tenants.erase(std::ranges::find(entry.tenants, tenant));
  entry.load = entry.tenants.empty() ? 0 : std::max(0.0, entry.load - claim.load);
  entry.memory = entry.tenants.empty() ? 0 : std::max(0.0, entry.memory - claim.memory);
  note_change(node);
}

void Ledger::change_load(NodeId node, double from, double to) {
  Node& entry = nodes_[node];
  const double others = entry.load - from;
  entry.load = (entry.tenants.size() > 1 && others > load_tolerance * from ? others : 0) + to;
  note_change(node);
}

void Ledger::use_engine(int choice, int slots, double memory) {
  choices_[choice].free_slots -= slots;
  choices_[choice].free_memory -= memory;
}

void Ledger::add_traffic(int channel, double bytes) {
  const double sum = traffic_[channel] + bytes;
  traffic_[channel] = sum > load_tolerance * std::abs(bytes) ? sum : 0;
}

void Ledger::set_up(NodeId node, bool up) {
  nodes_[node].up = up;
  note_change(node);
}

int Ledger::choice_of(int site, int engine) const {
  int choice = first_choices_[site];
  while (choices_[choice].engine != engine) ++choice;
  return choice;
}

double Ledger::spare(int site, double capacity) const {
  const Pool& pool = this->pool(site);
  if (pool.in_use.empty()) return 0;
  const double of_emptiest = capacity - pool.in_use.begin()->first;
  return std::max({0.0, of_emptiest, pool.spare + (capacity - usable_) * count_of(pool.in_use)});
}

double Ledger::room_in_gaps(int site, double load, double capacity, double enough) const {
  const double most = capacity * (1 + load_tolerance);
  const int end = site == none ? count_of(sites_) : site + 1;
  double room = 0;
  for (int index = std::max(site, 0); index < end && room < enough; ++index) {
    room += nodes_free(index) * most;
    for (const auto& [used, node] : pool(index).in_use) {
      if (room >= enough || !fits(used + load, capacity)) break;
      room += most - used;
    }
  }
  return room;
}

std::optional<NodeId> Ledger::first_free(int site) const {
  if (pool(site).free.empty()) return std::nullopt;
  return *pool(site).free.begin();
}

std::vector<double> Ledger::lightest_loads(int site, int count) const {
  std::vector<double> loads;
  for (const auto& [load, node] : pool(site).in_use) {
    if (count_of(loads) == count) break;
    loads.push_back(load);
  }
  return loads;
}

bool Ledger::has_memory(NodeId node, double memory) const {
  return fits(nodes_[node].memory + memory, platform_.sites[layout_.site_of(node)].node_memory);
}

std::optional<NodeId> Ledger::best_fit(int site, const Claim& claim, double capacity) const {
  const auto& in_use = pool(site).in_use;
  auto above = in_use.upper_bound({capacity * (1 + load_tolerance) - claim.load, NodeId{INT_MAX}});
  while (above != in_use.begin()) {
    if (has_memory((--above)->second, claim.memory)) return above->second;
  }
  return claim.load == 0 ? least_loaded(site, claim.memory) : std::nullopt;
}

std::optional<NodeId> Ledger::least_loaded(int site, double memory) const {
  for (const auto& [load, node] : pool(site).in_use) {
    if (has_memory(node, memory)) return node;
  }
  return std::nullopt;
}

}  // namespace mscsim
