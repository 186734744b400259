#include "control/wait_screen.hpp"

namespace mscsim {

WaitScreen::WaitScreen(const ControlState& state)
    : state_(state),
      nodes_(state.ledger()),
      applies_(state.settings().admission == Admission::strict && state.settings().recluster == Recluster::affected &&
               state.has_declared_loads()) {}

WaitScreen::Outlook WaitScreen::outlook(Entry& entry, const Submission& submission, bool beyond_target) {
  if (!applies_) return Outlook::may_fit;
  const double fill = beyond_target ? 1 : state_.settings().utilization;
  const auto has_changed = [](const auto& count) { return *count.first != count.second; };
  if (entry.changes.empty() || std::ranges::any_of(entry.changes, has_changed)) entry = measure(submission, fill);
  if (!entry.needs) return Outlook::no_room;
  const auto [room, fresh] = rooms_.try_emplace(fill);
  if (fresh) room->second = free_room(nodes_, fill);
  if (!entry.needs->fit_in_all(room->second)) return Outlook::no_room;
  if (beyond_target) return Outlook::may_fit;
  return entry.needs->may_fit(room->second, nodes_) ? Outlook::may_fit : Outlook::fragments;
}

void WaitScreen::note_change(OperatorId source) {
  if (changes_.empty()) return;
  const Operator& spec = *state_.flow()[source].spec;
  if (const auto count = changes_.find({spec.function, spec.params}); count != changes_.end()) ++count->second;
}

WaitScreen::Entry WaitScreen::measure(const Submission& submission, double fill) {
  const Newcomer newcomer{submission.id(), &submission.application()};
  Entry entry{room_needs(state_, state_.flow().merge({&newcomer, 1}, state_.settings().merge), fill),
              {{&wide_changes_, wide_changes_}}};
  for (const Operator& op : submission.application().graph->operators) {
    if (!op.rate) continue;
    const std::int64_t& count = changes_[{op.function, op.params}];
    entry.changes.emplace_back(&count, count);
  }
  return entry;
}

}  // namespace mscsim
