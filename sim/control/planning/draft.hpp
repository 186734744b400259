#pragma once

// A plan in the making, and the stages that make it. Each stage reads the draft so far and adds its own part.

#include <optional>
#include <vector>

#include "control/planning/attempt.hpp"
#include "control/planning/node_usage.hpp"
#include "control/planning/occupancy.hpp"

namespace mscsim {

/// The nodes that a site offers to one attempt.
struct SiteShape {
  int pool = none;  ///< The one that operators are split and clustered for; `none` if no node is up.
  double fill = 1;
  double core_limit = 0;  ///< The load that one replica, and one node, of that pool is planned to take.
  double node_limit = 0;
  /// The most that any of its pools offers.
  double fastest_core = 0;
  double memory = 0;
  double disk = 0;

  /// The most load that a replica may have without being counted as overloading its core.
  [[nodiscard]] double heaviest_replica() const { return fastest_core * std::max(1.0, fill); }
};

struct Draft {
  /// An operator of the scope.
  struct Op {
    std::vector<double> load;  ///< Of all its pieces, by choice; infinity where it may not run.
    int reference = none;      ///< The choice for which it is split and clustered until it has been placed.
    int first_piece = 0;
    int pieces = 0;
  };
  /// A replica that does not yet have its node.
  struct Piece {
    int op = 0;
    double share = 1;
    const Replica* origin = nullptr;  ///< The running replica that it takes its state from.
    bool oversized = false;           ///< It is too much for every core that it could have, and runs all the same.
    bool fits_anywhere = false;       ///< It can run, as it is, on every choice that is open to its operator.
    int cluster = none;
    int choice = none;
    Claim claim;  ///< At its choice.
    std::optional<NodeId> node;
    int thread = none;  ///< As in Replica.
    int slot = none;
    int joins = none;        ///< The first piece of its slot, if that is another.
    bool needs_slot = true;  ///< It is not counted as sharing another piece's.
  };

  Draft(const Subgraph& graph, const PlanRequest& request, const Attempt& attempt);

  [[nodiscard]] const Subgraph::Vertex& vertex(int op) const { return graph.vertices[graph.scope[op]]; }
  [[nodiscard]] auto pieces_of(int op) const {
    return std::views::iota(ops[op].first_piece, ops[op].first_piece + ops[op].pieces);
  }
  /// The pieces of one bundle share a slot, and so a node.
  [[nodiscard]] int bundle_of(int piece) const { return pieces[piece].joins == none ? piece : pieces[piece].joins; }
  [[nodiscard]] const SiteShape& shape_at(int choice) const { return shapes[choices[choice].site]; }
  [[nodiscard]] const Pool& pool_at(int choice) const { return state.layout().pools()[shape_at(choice).pool]; }
  /// Whether a node may hold several clusters.
  [[nodiscard]] bool shares_nodes(int site) const { return state.settings().pack || shapes[site].fill > 1; }
  /// Whether its pieces will keep their number and their loads, wherever they are placed.
  [[nodiscard]] bool stays_as_split() const {
    return uniform && !state.platform().broker_costs_work() && !graph.has_engine_rules;
  }
  /// The replicas of each operator of the scope. Until it is packed, a piece has the first node of its site.
  [[nodiscard]] std::vector<Replicas> replicas() const;

  const ControlState& state;
  const Subgraph& graph;
  const PlanRequest& request;
  const Attempt& attempt;
  const Occupancy occupancy;  ///< Before packing.
  std::vector<Choice> choices;
  std::vector<SiteShape> shapes;  ///< By site.
  bool uniform = true;            ///< An operator is split and clustered alike, wherever it goes.

  std::vector<Op> ops;  ///< In the order of the scope.
  std::vector<Piece> pieces;
  std::vector<std::optional<Replica>> anchors;  ///< By cluster: a running neighbour that it was clustered with.
  std::vector<SiteRoom> rooms;                  ///< By site.
  Placement placement;
  double finest_pieces = 0;    ///< How many there would be, if each operator were split for its slowest core.
  bool clusters_bind = false;  ///< Placing replicas singly would have had more freedom.
};

bool have_the_same_choices(const Draft::Op& a, const Draft::Op& b);

/// The load that an operator of this parallelism is expected to have on a choice.
double load_on(const Draft& draft, const Subgraph::Vertex& vertex, int choice, int parallelism);

/// The same for every choice; infinity where it may not run.
std::vector<double> loads_by_choice(const Draft& draft, const Subgraph::Vertex& vertex, int parallelism);

/// The nodes that a site offers for about this much load.
SiteShape shape_of(const Draft& draft, int site, double load);

/// Splits each operator into as few pieces as fit a core. Where cores differ, that is the best core that it can have.
std::optional<Obstacle> split(Draft& draft);

/// Whether a piece can run on a choice: as it is, or once it has been split further for the nodes there.
bool may_run(const Draft& draft, const Draft::Piece& piece, int choice);

/// The room that it takes there. One that cannot be split takes at most a node.
double room_taken(const Draft& draft, const Draft::Piece& piece, int choice);

/// Finds what room each site has. It gives an obstacle if the pieces plainly cannot fit.
std::optional<Obstacle> survey_room(Draft& draft);

/// Gathers the pieces into clusters. The nodes of running neighbours take part, so that the cut falls where they are
/// full. Before placement this is for the largest node there is; after it, for the nodes of each piece's site.
void cluster(Draft& draft, Effort& effort);

/// Gives each cluster a site and an engine.
std::optional<Obstacle> place(Draft& draft, Effort& effort);

/// Splits and clusters again what was given other nodes than it was made for, and sets each piece's claim.
std::optional<Obstacle> fit_to_sites(Draft& draft, Effort& effort);

/// Gives each cluster a node of its site.
std::optional<Obstacle> pack(Draft& draft);

/// The sites of a packed draft that have opened more nodes than their load, counted in all, would need.
std::vector<Obstacle::Place> loosely_packed_sites(const Draft& draft);

}  // namespace mscsim
