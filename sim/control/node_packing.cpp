#include "control/node_packing.hpp"

#include <map>
#include <numeric>

#include "msc/packing.hpp"

namespace mscsim {
namespace {

/// Marks a node as taken while the units are being packed.
constexpr OperatorId tentative{none};

class NodePacker {
 public:
  NodePacker(Books& books, const PlanRequest& request, Draft& draft)
      : books_(books),
        ledger_(books.ledger()),
        request_(request),
        draft_(draft),
        capacity_(books.platform().capacity * request.utilization),
        placed_(draft.units.size()) {}
  NodePacker(const NodePacker&) = delete;
  NodePacker& operator=(const NodePacker&) = delete;
  ~NodePacker() {
    for (int unit = count_of(placed_) - 1; unit >= 0; --unit) {
      if (placed_[unit]) ledger_.remove(draft_.units[unit].node, tentative, draft_.units[unit].claim);
    }
  }

  int run(bool may_overload) {
    std::vector<int> units(draft_.units.size());
    std::iota(units.begin(), units.end(), 0);
    std::ranges::stable_sort(units, std::greater<>(), [&](int unit) { return draft_.units[unit].claim.load; });
    keep_in_place(units, !request_.compact);
    std::map<int, std::vector<int>> leftovers;
    for (const int unit : units) {
      if (!placed_[unit] && !join_node_in_use(unit)) leftovers[site_of(unit)].push_back(unit);
    }
    for (const auto& [site, rest] : leftovers) {
      if (!take_free_nodes(site, rest) && !(may_overload && overload(site, rest))) return site;
    }
    return none;
  }

 private:
  [[nodiscard]] int site_of(int unit) const { return ledger_.choices()[draft_.units[unit].choice].site; }

  [[nodiscard]] bool can_take(NodeId node, int index) const {
    const Draft::Unit& unit = draft_.units[index];
    const Ledger::Node& entry = ledger_[node];
    if (!entry.up || books_.layout().site_of(node) != site_of(index)) return false;
    if (!ledger_.has_memory(node, unit.claim.memory)) return false;
    if (entry.tenants.empty()) return true;
    if (!books_.settings().pack && !(unit.anchor && unit.anchor->node == node)) return false;
    return unit.claim.load == 0 || entry.load == 0 || fits(entry.load + unit.claim.load, capacity_);
  }

  void put(int unit, NodeId node) {
    draft_.units[unit].node = node;
    placed_[unit] = true;
    ledger_.add(node, tentative, draft_.units[unit].claim);
  }

  /// Those with the most to lose by moving choose first: the most state, and then the most replicas.
  void keep_in_place(const std::vector<int>& units, bool reopen) {
    struct Stake {
      std::pair<double, int> size;
      int unit;
      NodeId node;
    };
    std::vector<Stake> stakes;
    for (const int unit : units) {
      std::map<NodeId, std::pair<double, int>> homes;
      for (const int index : draft_.units[unit].pieces) {
        const Draft::Piece& piece = draft_.pieces[index];
        const Draft::Op& op = draft_.ops[piece.op];
        if (piece.origin == nullptr || index - op.first_piece >= count_of(op.before)) continue;
        homes[piece.origin->node].first += piece.share * books_.flow()[op.id].spec->state;
        homes[piece.origin->node].second += 1;
      }
      for (const auto& [node, size] : homes) stakes.push_back({size, unit, node});
    }
    std::ranges::stable_sort(stakes, std::greater<>(), &Stake::size);
    for (const auto& [size, unit, node] : stakes) {
      if (placed_[unit] || !can_take(node, unit)) continue;
      if (reopen || !ledger_[node].tenants.empty()) {
        put(unit, node);
      } else {
        homes_.try_emplace(unit, node);
      }
    }
  }

  /// The bytes a second between a unit and each node that holds a neighbour.
  [[nodiscard]] std::map<NodeId, double> traffic_by_node(int unit) const {
    std::map<NodeId, double> traffic;
    const auto add = [&](OperatorId neighbour, double bytes) {
      for (const Replica& replica : books_[neighbour].replicas) traffic[replica.node] += bytes * replica.share;
      const int position = position_in(request_.scope, neighbour);
      if (position == none) return;
      const Draft::Op& op = draft_.ops[position];
      for (int i = op.first_piece; i < op.first_piece + op.pieces; ++i) {
        const Draft::Piece& piece = draft_.pieces[i];
        if (placed_[piece.unit]) traffic[draft_.units[piece.unit].node] += bytes * piece.share;
      }
    };
    for (const int index : draft_.units[unit].pieces) {
      const Draft::Piece& piece = draft_.pieces[index];
      const OperatorId id = draft_.ops[piece.op].id;
      const MergedOperator& op = books_.flow()[id];
      for (const Input& input : op.inputs) add(input.from, piece.share * books_.bytes_on(input));
      for (const OperatorId consumer : op.consumers) {
        add(consumer,
            piece.share * books_.bytes_on(*std::ranges::find(books_.flow()[consumer].inputs, id, &Input::from)));
      }
    }
    return traffic;
  }

  bool join_node_in_use(int unit) {
    std::optional<NodeId> best;
    double most = -1;
    for (const auto& [node, bytes] : traffic_by_node(unit)) {
      if (bytes <= most || !can_take(node, unit)) continue;
      best = node;
      most = bytes;
    }
    if (!best && books_.settings().pack) best = ledger_.best_fit(site_of(unit), draft_.units[unit].claim, capacity_);
    if (best) put(unit, *best);
    return best.has_value();
  }

  /// The node that holds a unit's state, or else one that the scope has left and that need not boot, or else any.
  [[nodiscard]] std::optional<NodeId> free_node_for(int unit) {
    const auto is_free = [&](NodeId node) { return ledger_[node].tenants.empty() && can_take(node, unit); };
    if (const auto home = homes_.find(unit); home != homes_.end() && is_free(home->second)) return home->second;
    for (const Draft::Op& op : draft_.ops) {
      for (const Replica& replica : op.before) {
        if (is_free(replica.node)) return replica.node;
      }
    }
    return ledger_.first_free(site_of(unit));
  }

  bool take_free_nodes(int site, const std::vector<int>& units) {
    if (!books_.settings().pack || books_.platform().sites[site].node_memory < infinity) {
      return std::ranges::all_of(units, [&](int unit) {
        if (join_node_in_use(unit)) return true;
        const auto node = free_node_for(unit);
        if (node) put(unit, *node);
        return node.has_value();
      });
    }
    // Units without load go last, beside their neighbours, unless nothing else opens a node.
    std::vector<double> loads;
    for (const int unit : units) {
      if (draft_.units[unit].claim.load > 0 || loads.empty()) loads.push_back(draft_.units[unit].claim.load);
    }
    const Packing packing = pack(loads, capacity_);
    if (packing.nodes > ledger_.nodes_free(site)) return false;
    std::vector<std::optional<NodeId>> nodes(packing.nodes);
    for (int i = 0; i < count_of(loads); ++i) {
      auto& node = nodes[packing.node_of[i]];
      if (!node) node = free_node_for(units[i]);
      put(units[i], node.value());
    }
    return std::all_of(units.begin() + count_of(loads), units.end(), [&](int unit) { return join_node_in_use(unit); });
  }

  /// Heaviest first, each on the emptiest node.
  bool overload(int site, const std::vector<int>& units) {
    return std::ranges::all_of(units, [&](int unit) {
      if (placed_[unit] || join_node_in_use(unit)) return true;
      auto node = free_node_for(unit);
      if (!node) node = ledger_.least_loaded(site, draft_.units[unit].claim.memory);
      if (node) put(unit, *node);
      return node.has_value();
    });
  }

  const Books& books_;
  Ledger& ledger_;
  const PlanRequest& request_;
  Draft& draft_;
  double capacity_;
  std::vector<bool> placed_;
  std::map<int, NodeId> homes_;
};

}  // namespace

int pack_units(Books& books, const PlanRequest& request, bool may_overload, Draft& draft) {
  return NodePacker(books, request, draft).run(may_overload);
}

}  // namespace mscsim
