#include "control/wait_screen.hpp"

#include "control/draft.hpp"

namespace mscsim {

WaitScreen::WaitScreen(Books& books)
    : books_(books),
      applies_(books.settings().admission == Admission::strict && books.settings().recluster == Recluster::affected &&
               books.has_declared_loads()) {}

bool WaitScreen::may_fit(Entry& entry, AppId app, const Application& application, double now) {
  if (!applies_) return true;
  const auto has_changed = [](const auto& count) { return *count.first != count.second; };
  if (!entry.needs || now >= entry.next_step || std::ranges::any_of(entry.changes, has_changed)) {
    entry = measure(app, application, now);
  }
  return !entry.needs || entry.needs->may_fit(books_.ledger());
}

void WaitScreen::note_change(OperatorId source) {
  if (changes_.empty()) return;
  const Operator& spec = *books_.flow()[source].spec;
  if (const auto count = changes_.find({spec.function, spec.params}); count != changes_.end()) ++count->second;
}

WaitScreen::Entry WaitScreen::measure(AppId app, const Application& application, double now) {
  Entry entry{.measured_at = now, .next_step = infinity, .changes = {{&wide_changes_, wide_changes_}}};
  for (const Operator& op : application.graph->operators) {
    if (!op.rate) continue;
    entry.next_step = std::min(entry.next_step, op.rate->next_change(now));
    const std::int64_t& count = changes_[{op.function, op.params}];
    entry.changes.emplace_back(&count, count);
  }
  books_.add(app, application, now, books_.settings().merge);
  entry.needs = needs_of(app);
  books_.withdraw(app);
  return entry;
}

/// The operators that it shares count too, with what they hold, since they may be moved to make room for it.
std::optional<RoomNeeds> WaitScreen::needs_of(AppId app) const {
  const PlanRequest request{nullptr, books_.flow()[app].operators};
  const double capacity = books_.platform().capacity * books_.settings().utilization;
  Draft draft;
  for (const OperatorId id : request.scope) draft.ops.push_back({id, books_[id].replicas});
  if (!split_draft(books_, request, {capacity}, draft).empty()) return std::nullopt;

  std::vector<RoomNeeds::Need> needs;
  RoomNeeds::Held held;
  for (const Draft::Op& op : draft.ops) {
    // However the planner comes to split it, one replica is at least as large as this first one.
    const double load = draft.pieces[op.first_piece].share * *std::ranges::min_element(op.load);
    needs.push_back({load, books_[op.id].site});
    held.load += books_[op.id].load();
    held.nodes += load > 0 ? count_of(op.before) : 0;
  }
  return RoomNeeds(std::move(needs), capacity, held);
}

}  // namespace mscsim
