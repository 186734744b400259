#include <map>

#include "control/draft.hpp"

namespace mscsim {
namespace {

/// The pieces of a draft, then a vertex for each node on which a neighbour runs.
class AnchoredGraph {
 public:
  AnchoredGraph(const Books& books, const std::vector<OperatorId>& scope, const Draft& draft, double capacity)
      : books_(books), scope_(scope), draft_(draft), capacity_(capacity) {
    for (const Draft::Piece& piece : draft.pieces) {
      const Draft::Op& op = draft.ops[piece.op];
      graph.add_vertex(piece.share * op.reference, books[op.id].site);
    }
    for_each_edge(books, scope, [&](const Input& input, OperatorId consumer) { connect(input, consumer); });
  }

  LoadGraph graph;
  std::vector<Replica> anchors;

 private:
  void connect(const Input& input, OperatorId consumer) {
    const auto producers = vertices_of(input.from);
    for (const auto& [to, taken] : vertices_of(consumer)) {
      for (const auto& [from, sent] : producers) {
        // Edges always leave an anchor: one node may hold both a producer and a consumer, which would make a cycle.
        const bool reverse = to >= count_of(draft_.pieces);
        graph.edges.push_back({reverse ? to : from, reverse ? from : to, books_.bytes_on(input) * sent * taken});
      }
    }
  }

  std::vector<std::pair<int, double>> vertices_of(OperatorId id) {
    std::vector<std::pair<int, double>> vertices;
    if (const int position = position_in(scope_, id); position != none) {
      const Draft::Op& op = draft_.ops[position];
      for (int piece = op.first_piece; piece < op.first_piece + op.pieces; ++piece) {
        vertices.emplace_back(piece, draft_.pieces[piece].share);
      }
      return vertices;
    }
    for (const Replica& replica : books_[id].replicas) {
      const Ledger::Node& node = books_.ledger()[replica.node];
      if (!node.up || !fits(node.load, capacity_)) continue;
      const auto [known, fresh] = anchor_of_.try_emplace(replica.node, graph.size());
      if (fresh) {
        graph.add_vertex(node.load, replica.site);
        anchors.push_back(replica);
      }
      vertices.emplace_back(known->second, replica.share);
    }
    return vertices;
  }

  const Books& books_;
  const std::vector<OperatorId>& scope_;
  const Draft& draft_;
  double capacity_;
  std::map<NodeId, int> anchor_of_;
};

/// What a growing unit still allows. Clustering knows loads and site pins, but not engines, slots or memory.
class UnitLimits {
 public:
  explicit UnitLimits(const Books& books) : books_(books), open_(books.ledger().choices().size(), true) {}

  bool take(const Draft::Op& op, double share) {
    const double memory = memory_ + books_.flow()[op.id].spec->memory_at(share);
    auto open = open_;
    bool anywhere = false;
    for (int c = 0; c < count_of(open); ++c) {
      const Choice& choice = books_.ledger().choices()[c];
      const double needed = memory + (pieces_ + 1) * books_.platform().engines[choice.engine].memory;
      open[c] = open[c] && op.load[c] < infinity && pieces_ + 1 <= choice.free_slots &&
                fits(needed, std::min(choice.free_memory, books_.platform().sites[choice.site].node_memory));
      anywhere = anywhere || open[c];
    }
    if (!anywhere && pieces_ > 0) return false;
    open_ = std::move(open);
    memory_ = memory;
    ++pieces_;
    return true;
  }

 private:
  const Books& books_;
  std::vector<bool> open_;
  double memory_ = 0;
  int pieces_ = 0;
};

}  // namespace

void cluster_draft(const Books& books, const PlanRequest& request, const ClusteringAlgorithm& algorithm,
                   double capacity, Draft& draft) {
  const int pieces = count_of(draft.pieces);
  draft.units.clear();
  if (capacity == 0) {
    for (int piece = 0; piece < pieces; ++piece) {
      draft.pieces[piece].unit = piece;
      draft.units.push_back({{piece}});
    }
    return;
  }
  const AnchoredGraph anchored(books, request.scope, draft, capacity);
  const ControllerSettings& settings = books.settings();
  const Partition partition =
      algorithm(anchored.graph, {capacity, books.seed(), settings.clustering_budget, settings.threads});

  std::vector<std::optional<Replica>> anchor_of(partition.clusters);
  for (int anchor = count_of(anchored.anchors) - 1; anchor >= 0; --anchor) {
    anchor_of[partition.cluster_of[pieces + anchor]] = anchored.anchors[anchor];
  }
  std::vector<std::vector<int>> units_of(partition.clusters);
  std::vector<UnitLimits> limits;
  for (int index = 0; index < pieces; ++index) {
    Draft::Piece& piece = draft.pieces[index];
    const Draft::Op& op = draft.ops[piece.op];
    const int cluster = partition.cluster_of[index];
    auto& units = units_of[cluster];
    auto home = std::ranges::find_if(units, [&](int unit) { return limits[unit].take(op, piece.share); });
    if (home == units.end()) {
      home = units.insert(home, count_of(draft.units));
      draft.units.push_back({{}, anchor_of[cluster]});
      limits.emplace_back(books).take(op, piece.share);
    }
    piece.unit = *home;
    draft.units[*home].pieces.push_back(index);
  }
}

bool part_free_from_pinned(const Books& books, Draft& draft) {
  const auto is_pinned = [&](int piece) {
    const Booking& booking = books[draft.ops[draft.pieces[piece].op].id];
    return booking.site != none || booking.engine != none;
  };
  const int units = count_of(draft.units);
  for (int unit = 0; unit < units; ++unit) {
    std::vector<int>& pieces = draft.units[unit].pieces;
    const auto free = std::stable_partition(pieces.begin(), pieces.end(), is_pinned);
    if (free == pieces.begin() || free == pieces.end()) continue;
    Draft::Unit parted{.pieces = {free, pieces.end()}, .parted_from = unit};
    pieces.erase(free, pieces.end());
    for (const int piece : parted.pieces) draft.pieces[piece].unit = count_of(draft.units);
    draft.units.push_back(std::move(parted));
  }
  return count_of(draft.units) > units;
}

void rejoin_parted(Draft& draft) {
  for (Draft::Unit& unit : draft.units) {
    if (unit.parted_from == none || draft.units[unit.parted_from].choice != unit.choice) continue;
    std::ranges::copy(std::exchange(unit.pieces, {}), std::back_inserter(draft.units[unit.parted_from].pieces));
  }
  std::erase_if(draft.units, [](const Draft::Unit& unit) { return unit.pieces.empty(); });
  for (int unit = 0; unit < count_of(draft.units); ++unit) {
    for (const int piece : draft.units[unit].pieces) draft.pieces[piece].unit = unit;
  }
}

}  // namespace mscsim
