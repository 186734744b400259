#include "control/dispatch.hpp"

#include <fmt/core.h>

#include <map>

#include "control/assessment.hpp"

namespace mscsim {
namespace {

/// "brest/0, brest/1", or for many "12 nodes of brest, 3 nodes of athens"; with engines if there is a choice of them.
std::string where(const Books& books, const Replicas& replicas) {
  const Platform& platform = books.platform();
  const auto engine = [&](int index) {
    return platform.engines.size() > 1 ? " (" + platform.engines[index].name + ")" : "";
  };
  std::string text;
  if (replicas.size() <= 4) {
    for (const Replica& replica : replicas) text += ", " + books.layout().name(replica.node) + engine(replica.engine);
    return text.substr(2);
  }
  std::map<std::pair<int, int>, int> counts;
  for (const Replica& replica : replicas) ++counts[{replica.site, replica.engine}];
  for (const auto& [choice, count] : counts) {
    text += fmt::format(", {} on {}{}", count, platform.sites[choice.first].name, engine(choice.second));
  }
  return text.substr(2);
}

ByDimension checked_costs(const Books& books, const Assessment& assessment) {
  ByDimension costs = assessment.costs(books.platform());
  costs[Dimension::cpu] = assessment.load / books.platform().capacity;
  return costs;
}

}  // namespace

void Dispatch::log(LogEntry entry) {
  entry.time = now_;
  decision_.log.push_back(std::move(entry));
}

void Dispatch::warn(const std::string& application, std::string message) {
  log({.kind = "warning", .application = application, .detail = std::move(message)});
}

void Dispatch::adopt(const Concern& concern, const std::vector<OperatorPlan>& changes, Cause cause,
                     const std::string& trigger) {
  const auto moves = estimate_moves(books_, changes);
  books_.apply(changes);
  for (int i = 0; i < count_of(changes); ++i) {
    const auto& [id, before, after] = changes[i];
    decision_.deploys.push_back({id, after, cause, moves[i].pause, moves[i].bytes});
    if (moves[i].moved == 0) continue;
    moved_at_.reach(id) = now_;
    ease(before);
    const MergedOperator& op = books_.flow()[id];
    if (op.users.size() == 1) note_moved_for(op.users[0]);
    log({.kind = before.size() == after.size() ? "move" : "rescale",
         .application = op.application_name(),
         .op = op.spec->id,
         .trigger = trigger,
         .detail = fmt::format("from {} to {}", where(books_, before), where(books_, after)),
         .estimated_pause_s = moves[i].pause,
         .estimated_bytes = moves[i].bytes});
  }
  for (const AppId app : concern.apps) {
    const auto assessment =
        concern.apps.size() == 1 ? assess(books_, concern, {}) : assess(books_, {books_, {app}}, {});
    forecasts_.reach(app) = Forecast{now_, checked_costs(books_, assessment)};
  }
}

void Dispatch::retire(AppId app, const std::vector<OperatorId>& operators) {
  decision_.retired.insert(decision_.retired.end(), operators.begin(), operators.end());
  forecasts_.reach(app).reset();
}

void Dispatch::check_forecast(const AppSample& sample) {
  std::optional<Forecast>& forecast = forecasts_.reach(sample.app);
  if (!forecast || sample.from < forecast->time || !sample.steady()) return;
  // While it catches up, it runs faster than the rates that the forecast was for. While a shared source catches up
  // on what it was offered before this application came, the application does not run at all.
  const double margin = 1e-3 + 4 * books_.settings().monitor.noise;
  const auto catches_up = [&](const OperatorSample& op) {
    return op.offered_rate > 0 && op.input_rate > op.offered_rate * (1 + margin);
  };
  if (sample.shortfall < -margin || std::ranges::any_of(sample.operators, catches_up)) return;
  const ByDimension actual = checked_costs(books_, assess_measured(books_, {books_, {sample.app}}, sample));
  for (int d = 0; d < dimension_count; ++d) {
    const auto dimension = static_cast<Dimension>(d);
    const bool is_latency = dimension == Dimension::processing_latency || dimension == Dimension::network_latency;
    if (dimension == Dimension::migration || (is_latency && sample.sink_rate == 0)) continue;
    decision_.predictions.push_back(
        {now_, books_.flow()[sample.app].declared.name, dimension, forecast->costs[dimension], actual[dimension]});
  }
  forecast.reset();
}

}  // namespace mscsim
