// The stage between placing and packing, in which pieces are made to suit the nodes of the sites that they got.

#include <fmt/core.h>

#include "control/planning/sizing.hpp"
#include "control/planning/task_groups.hpp"
#include "model/physical_plan.hpp"

namespace mscsim {
namespace {

void set_claims(Draft& draft) {
  const Platform& platform = draft.state.platform();
  for (Draft::Piece& piece : draft.pieces) {
    const Operator& spec = draft.vertex(piece.op).spec();
    const Replica replica{.share = piece.share, .engine = draft.choices[piece.choice].engine};
    piece.claim = {piece.share * draft.ops[piece.op].load[piece.choice], replica_memory(platform, spec, replica),
                   spec.disk_at(piece.share),
                   physical::slot_cores(platform.engines[replica.engine], piece.joins == none)};
  }
  if (!platform.broker_costs_work()) return;
  std::vector<Replicas> replicas(draft.ops.size());
  Claims claims(draft.graph.vertices.size());
  for (const Draft::Piece& piece : draft.pieces) {
    replicas[piece.op].push_back({.share = piece.share, .engine = draft.choices[piece.choice].engine});
    claims[draft.graph.scope[piece.op]].push_back(piece.claim);
  }
  add_broker_work(draft.graph, replicas_under(draft.graph, replicas), claims);
  for (int op = 0; op < count_of(draft.ops); ++op) {
    for (const int piece : draft.pieces_of(op)) {
      draft.pieces[piece].claim = claims[draft.graph.scope[op]][piece - draft.ops[op].first_piece];
    }
  }
}

/// Splits an operator anew for each choice that it was given, with the load that it has there. A keyed one that has
/// several choices stays as it is, since its shares go by the number of all its replicas.
void refit(Draft& draft, int op, std::span<const Draft::Piece> placed, std::vector<Draft::Piece>& pieces) {
  struct Part {
    double share = 0;
    double load = 0;
  };
  const Subgraph::Vertex& vertex = draft.vertex(op);
  std::map<int, Part> parts;
  bool all_fit = true;
  for (const Draft::Piece& piece : placed) {
    parts[piece.choice].share += piece.share;
    parts[piece.choice].load += piece.claim.load;
    all_fit = all_fit && has_the_memory(draft, piece, piece.choice) &&
              fits(piece.claim.load, draft.shape_at(piece.choice).heaviest_replica());
  }
  const bool rigid =
      (draft.graph.has_engine_rules && has_set_shares(draft, op)) ||
      (parts.size() > 1 && (vertex.merged->keys().count > 0 || (vertex.spec().max_replicas > 0 && all_fit)));
  draft.ops[op].first_piece = count_of(pieces);
  if (rigid || !is_elastic(draft, vertex) || (keeps_its_shares(draft, vertex) && all_fit)) {
    pieces.insert(pieces.end(), placed.begin(), placed.end());
    return;
  }
  for (const auto& [choice, part] : parts) {
    const double share = parts.size() == 1 ? 1 : part.share;
    add_pieces(draft, op, divide(draft, vertex, share, choice, part.load / part.share), choice, pieces);
  }
}

/// What placement could not know, since it saw the pieces before they were fitted.
std::optional<Obstacle> check_fit(const Draft& draft) {
  const bool can_split_finer = !draft.uniform && draft.attempt.core != Attempt::Core::slowest;
  std::vector<Choice> left = draft.choices;
  for (const Draft::Piece& piece : draft.pieces) {
    const Subgraph::Vertex& vertex = draft.vertex(piece.op);
    Choice& choice = left[piece.choice];
    const double memory = draft.choices[piece.choice].free_memory;
    choice.free_slots -= piece.joins == none ? 1 : 0;
    choice.free_memory -= piece.claim.memory;
    const int most = vertex.parallelism == 0 ? vertex.spec().max_replicas : 0;
    const bool too_many = most > 0 && draft.ops[piece.op].pieces > std::max(most, count_of(vertex.running()));
    if (too_many || choice.free_slots < 0 || choice.free_memory < -load_tolerance * std::abs(memory)) {
      return Obstacle{can_split_finer ? Obstacle::Kind::misfit : Obstacle::Kind::constrained,
                      fmt::format("slots: on the nodes that it would get, '{}' needs more replicas than it has slots, "
                                  "engine memory or `max_replicas` for",
                                  vertex.merged->name),
                      vertex.id};
    }
    const bool stays = piece.origin != nullptr && keeps_its_shares(draft, vertex);
    const bool heavy =
        !piece.oversized && !stays && !fits(piece.claim.load, draft.shape_at(piece.choice).heaviest_replica());
    const bool large = !has_the_memory(draft, piece, piece.choice);
    if (!large && (!heavy || (!can_split_finer && draft.request.may.overload))) continue;
    Obstacle obstacle =
        large ? too_large(draft, piece, piece.choice) : too_heavy(draft, piece, piece.claim.load, piece.choice);
    if (can_split_finer) obstacle.kind = Obstacle::Kind::misfit;
    return obstacle;
  }
  return std::nullopt;
}

/// The rates after a broadcast were worked out for a number of receivers, which must prove right. Once it has been
/// corrected it only goes up, so that this ends.
std::optional<Obstacle> check_copies(const Draft& draft) {
  Obstacle obstacle{Obstacle::Kind::miscounted, "the parallelism after a broadcast does not settle; state it"};
  for (int op = 0; op < count_of(draft.ops); ++op) {
    const Subgraph::Vertex& vertex = draft.vertex(op);
    const int width = draft.ops[op].pieces;
    const bool wrong = draft.attempt.copies.contains(vertex.id) ? width > vertex.copies : width != vertex.copies;
    if (vertex.broadcast_rate > 0 && wrong) obstacle.widths.emplace_back(vertex.id, width);
  }
  return obstacle.widths.empty() ? std::nullopt : std::optional(obstacle);
}

std::optional<Obstacle> follow_engine_rules(Draft& draft) {
  set_parallelisms(draft);
  bundle_pieces(draft);
  set_claims(draft);
  if (auto obstacle = check_copies(draft)) return obstacle;
  return check_bundles(draft);
}

}  // namespace

std::optional<Obstacle> fit_to_sites(Draft& draft, Effort& effort) {
  set_claims(draft);
  const bool as_split = draft.stays_as_split();
  if (as_split && !draft.attempt.place_singly) return std::nullopt;
  if (!as_split) {
    std::map<int, double> loads;
    for (const Draft::Piece& piece : draft.pieces) loads[draft.choices[piece.choice].site] += piece.claim.load;
    for (const auto& [site, load] : loads) draft.shapes[site] = shape_of(draft, site, load);
    std::vector<Draft::Piece> pieces;
    for (int op = 0; op < count_of(draft.ops); ++op) {
      refit(draft, op, std::span(draft.pieces).subspan(draft.ops[op].first_piece, draft.ops[op].pieces), pieces);
    }
    draft.pieces = std::move(pieces);
    set_claims(draft);
    if (auto obstacle = draft.graph.has_engine_rules ? follow_engine_rules(draft) : std::nullopt) return obstacle;
    if (auto obstacle = check_fit(draft)) return obstacle;
  }
  cluster(draft, effort);
  return std::nullopt;
}

}  // namespace mscsim
