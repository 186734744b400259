#include "control/ledger.hpp"

#include <algorithm>
#include <climits>

namespace mscsim {

Ledger::Ledger(const Experiment& experiment, const NodeLayout& layout)
    : platform_(experiment.platform),
      layout_(layout),
      usable_(platform_.capacity * experiment.controller.utilization),
      nodes_(layout.total()),
      sites_(platform_.sites.size()),
      traffic_(platform_.topology.channels.size()) {
  for (int site = 0; site < count_of(sites_); ++site) {
    for (int index = 0; index < layout.size(site); ++index) {
      nodes_[layout.node(site, index)].up = index < platform_.sites[site].nodes;
      list(layout.node(site, index));
    }
    sites_[site].first_choice = count_of(choices_);
    for (const EngineOffer& offer : platform_.sites[site].engines) {
      choices_.push_back({site, offer.engine, offer.slots, offer.memory});
    }
  }
  for (const Channel& channel : platform_.topology.channels) bandwidth_.push_back(channel.bandwidth);
}

void Ledger::unlist(NodeId node) {
  const Node& entry = nodes_[node];
  Pool& pool = sites_[layout_.site_of(node)];
  if (!entry.up) return;
  if (entry.tenants.empty()) {
    pool.free.erase(node);
    return;
  }
  pool.in_use.erase({entry.load, node});
  pool.load = pool.in_use.empty() ? 0 : pool.load - entry.load;
  pool.spare = pool.in_use.empty() ? 0 : pool.spare - std::max(0.0, usable_ - entry.load);
}

void Ledger::list(NodeId node) {
  const Node& entry = nodes_[node];
  Pool& pool = sites_[layout_.site_of(node)];
  if (!entry.up) return;
  if (entry.tenants.empty()) {
    pool.free.insert(node);
    return;
  }
  pool.in_use.emplace(entry.load, node);
  pool.load += entry.load;
  pool.spare += std::max(0.0, usable_ - entry.load);
}

void Ledger::add(NodeId node, OperatorId tenant, const Claim& claim) {
  unlist(node);
  Node& entry = nodes_[node];
  entry.tenants.push_back(tenant);
  entry.load += claim.load;
  entry.memory += claim.memory;
  list(node);
}

void Ledger::remove(NodeId node, OperatorId tenant, const Claim& claim) {
  unlist(node);
  Node& entry = nodes_[node];
  entry.tenants.erase(std::ranges::find(entry.tenants, tenant));
  entry.load = entry.tenants.empty() ? 0 : std::max(0.0, entry.load - claim.load);
  entry.memory = entry.tenants.empty() ? 0 : std::max(0.0, entry.memory - claim.memory);
  list(node);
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
  unlist(node);
  nodes_[node].up = up;
  list(node);
}

int Ledger::choice_of(int site, int engine) const {
  int choice = sites_[site].first_choice;
  while (choices_[choice].engine != engine) ++choice;
  return choice;
}

double Ledger::spare(int site, double capacity) const {
  const Pool& pool = sites_[site];
  if (pool.in_use.empty()) return 0;
  const double of_emptiest = capacity - pool.in_use.begin()->first;
  return std::max({0.0, of_emptiest, pool.spare + (capacity - usable_) * count_of(pool.in_use)});
}

std::optional<NodeId> Ledger::first_free(int site) const {
  if (sites_[site].free.empty()) return std::nullopt;
  return *sites_[site].free.begin();
}

bool Ledger::has_memory(NodeId node, double memory) const {
  return fits(nodes_[node].memory + memory, platform_.sites[layout_.site_of(node)].node_memory);
}

std::optional<NodeId> Ledger::best_fit(int site, const Claim& claim, double capacity) const {
  const auto& in_use = sites_[site].in_use;
  auto above = in_use.upper_bound({capacity * (1 + load_tolerance) - claim.load, NodeId{INT_MAX}});
  while (above != in_use.begin()) {
    if (has_memory((--above)->second, claim.memory)) return above->second;
  }
  return claim.load == 0 ? least_loaded(site, claim.memory) : std::nullopt;
}

std::optional<NodeId> Ledger::least_loaded(int site, double memory) const {
  for (const auto& [load, node] : sites_[site].in_use) {
    if (has_memory(node, memory)) return node;
  }
  return std::nullopt;
}

}  // namespace mscsim
