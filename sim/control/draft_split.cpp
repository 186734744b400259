#include <fmt/core.h>

#include "control/draft.hpp"
#include "msc/split.hpp"

namespace mscsim {
namespace {

/// More replicas can mean more load, and so more replicas again.
constexpr int resplit_rounds = 6;

std::vector<double> loads_by_choice(const Books& books, OperatorId id, int parallelism) {
  const Booking& booking = books[id];
  std::vector<double> loads;
  loads.reserve(books.ledger().choices().size());
  for (const Choice& choice : books.ledger().choices()) {
    const bool allowed = (booking.site == none || booking.site == choice.site) &&
                         (booking.engine == none || booking.engine == choice.engine) &&
                         books.ledger().nodes_up(choice.site) > 0;
    const OperatingPoint point{choice.site, choice.engine, booking.rate, parallelism};
    loads.push_back(allowed ? books.estimator().load(*books.flow()[id].spec, point) : infinity);
  }
  return loads;
}

/// Infinity if there is no choice.
double reference_load(const std::vector<double>& loads, const Sizing& sizing, int op) {
  if (!sizing.choices.empty()) return loads[sizing.choices[op]];
  double reference = infinity;
  for (const double load : loads) {
    if (load < infinity && (reference == infinity || (load < reference) == sizing.optimistic)) reference = load;
  }
  return reference;
}

std::string why_nowhere(const Books& books, OperatorId id) {
  const Booking& booking = books[id];
  const MergedOperator& op = books.flow()[id];
  const std::string site =
      booking.site == none ? "any site" : "site '" + books.platform().sites[booking.site].name + "'";
  const bool any_up = std::ranges::any_of(books.ledger().choices(), [&](const Choice& choice) {
    return (booking.site == none || booking.site == choice.site) && books.ledger().nodes_up(choice.site) > 0;
  });
  if (!any_up) return fmt::format("'{}' has no node that is up on {}", op.name, site);
  if (booking.engine == none) {
    return fmt::format("no engine on {} implements '{}', the function of '{}'", site, op.spec->function, op.name);
  }
  return fmt::format("'{}' is pinned to engine '{}', which is not on {} or does not implement '{}'", op.name,
                     books.platform().engines[booking.engine].name, site, op.spec->function);
}

int nodes_open_to(const Books& books, const Draft::Op& op) {
  const Ledger& ledger = books.ledger();
  int nodes = 0;
  for (int c = 0, counted = none; c < count_of(op.load); ++c) {
    const int site = ledger.choices()[c].site;
    if (op.load[c] < infinity && std::exchange(counted, site) != site) nodes += ledger.nodes_up(site);
  }
  return nodes;
}

std::vector<double> shares_of(const Books& books, const PlanRequest& request, const Draft::Op& op,
                              const Sizing& sizing) {
  const MergedOperator& merged = books.flow()[op.id];
  KeySkew keys;
  for (const Input& input : merged.inputs) keys = more_skewed(keys, input.keys);
  const auto asked = std::ranges::find(request.parallelism, op.id, &std::pair<OperatorId, int>::first);
  if (asked != request.parallelism.end()) return even_shares(asked->second, keys);
  if (!op.before.empty() && !request.resplit) {
    std::vector<double> shares;
    for (const Replica& replica : op.before) shares.push_back(replica.share);
    return shares;
  }
  if (books[op.id].parallelism > 0) return even_shares(books[op.id].parallelism, keys);
  const SplitMode mode = op.before.empty() && !sizing.overloaded ? books.settings().split : SplitMode::even;
  auto shares = split_shares(*merged.spec, op.reference, sizing.capacity, mode, keys);
  if (sizing.overloaded && count_of(shares) > nodes_open_to(books, op))
    return even_shares(nodes_open_to(books, op), keys);
  return shares;
}

}  // namespace

std::string split_draft(const Books& books, const PlanRequest& request, const Sizing& sizing, Draft& draft) {
  draft.pieces.clear();
  for (int index = 0; index < count_of(draft.ops); ++index) {
    Draft::Op& op = draft.ops[index];
    std::vector<double> shares{1};
    for (int round = 1;; ++round) {
      op.load = loads_by_choice(books, op.id, count_of(shares));
      op.reference = reference_load(op.load, sizing, index);
      if (op.reference == infinity) return why_nowhere(books, op.id);
      auto needed = shares_of(books, request, op, sizing);
      if (needed.size() == shares.size()) shares = needed;
      if (needed.size() <= shares.size() || round == resplit_rounds) break;
      shares = std::move(needed);
    }
    op.first_piece = count_of(draft.pieces);
    op.pieces = count_of(shares);
    for (int i = 0; i < op.pieces; ++i) {
      const Replica* origin = op.before.empty() ? nullptr : &op.before[i % op.before.size()];
      if (origin != nullptr && !books.ledger()[origin->node].up) origin = nullptr;
      draft.pieces.push_back({index, shares[i], none, origin});
    }
  }
  return {};
}

}  // namespace mscsim
