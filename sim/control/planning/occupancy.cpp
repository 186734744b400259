#include "control/planning/occupancy.hpp"

namespace mscsim {

Occupancy::Occupancy(const Subgraph& graph) : ledger_(&graph.state.ledger()) {
  for (const int index : graph.scope) {
    const Subgraph::Vertex& vertex = graph.vertices[index];
    for (int r = 0; r < count_of(vertex.running()); ++r) {
      const NodeId node = vertex.running()[r].node;
      const Claim& claim = vertex.booking->claims[r];
      const auto [all, tenants] = (*this)[node];
      const Claim left{remainder_of(all.load, ledger_->layout().kind(node).drawn_by(claim.load)),
                       remainder_of(all.memory, claim.memory), remainder_of(all.disk, claim.disk),
                       remainder_of(all.cores, claim.cores)};
      set(node, {tenants > 1 ? left : Claim{}, tenants - 1});
    }
  }
}

Occupancy::Use Occupancy::operator[](NodeId node) const {
  if (const auto changed = changed_.find(node); changed != changed_.end()) return changed->second;
  const Ledger::Node& booked = (*ledger_)[node];
  return {{booked.load, booked.memory, booked.disk, booked.cores}, count_of(booked.tenants)};
}

void Occupancy::set(NodeId node, const Use& use) {
  const Use was = (*this)[node];
  changed_[node] = use;
  const Ledger::Node& booked = (*ledger_)[node];
  if (!booked.up) return;
  const int pool = ledger_->layout().pool_of(node);
  in_use_.erase({pool, was.claim.load, node});
  vacated_.erase({pool, booked.load, node});
  if (use.tenants > 0) {
    in_use_.emplace(pool, use.claim.load, node);
  } else {
    vacated_.emplace(pool, booked.load, node);
  }
  if ((use.tenants == 0) != (was.tenants == 0)) pools_[pool].freed += use.tenants == 0 ? 1 : -1;
}

void Occupancy::add(NodeId node, const Claim& claim, int tenants) {
  Use use = (*this)[node];
  use.claim += claim;
  use.tenants += tenants;
  set(node, use);
}

std::vector<Choice> Occupancy::choices(const Subgraph& graph) const {
  std::vector<Choice> choices = ledger_->choices();
  std::map<int, double> cores_freed;
  for (const int index : graph.scope) {
    const Subgraph::Vertex& vertex = graph.vertices[index];
    for (int r = 0; r < count_of(vertex.running()); ++r) {
      const Replica& replica = vertex.running()[r];
      const Claim& claim = vertex.booking->claims[r];
      Choice& choice = choices[ledger_->choice_of(replica.site, replica.engine)];
      choice.free_slots += replica.holds_slot ? 1 : 0;
      choice.free_memory += claim.memory;
      if (claim.cores > 0 && (*ledger_)[replica.node].up) cores_freed[replica.site] += claim.cores;
    }
  }
  for (Choice& choice : choices) {
    const double slots_per_core = graph.state.platform().engines[choice.engine].slots_per_core;
    if (slots_per_core == 0) continue;
    const double slots = (ledger_->free_cores(choice.site) + cores_freed[choice.site]) * slots_per_core;
    choice.free_slots = std::min(choice.free_slots, std::floor(slots * (1 + load_tolerance)));
  }
  return choices;
}

int Occupancy::free_nodes(int pool) const {
  const auto change = pools_.find(pool);
  return count_of(ledger_->listing(pool).free) + (change == pools_.end() ? 0 : change->second.freed);
}

std::optional<NodeId> Occupancy::first_free(int pool) const {
  const auto vacated = vacated_.lower_bound({pool, -1, NodeId{}});
  if (vacated != vacated_.end() && std::get<0>(*vacated) == pool) return std::get<2>(*vacated);
  const auto& free = ledger_->listing(pool).free;
  NodeId& from = pools_[pool].searched_from;
  for (auto node = free.lower_bound(from); node != free.end(); ++node) {
    if (!changed_.contains(*node)) return from = *node;
  }
  return std::nullopt;
}

}  // namespace mscsim
