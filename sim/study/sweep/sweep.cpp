#include "study/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "io/text/strings.hpp"
#include "study/load.hpp"
#include "study/sweep/columns.hpp"

namespace mscsim {
namespace {

constexpr int points_checked_quickly = 100;

std::set<int> points_to_check(const Sweep& sweep, Scrutiny scrutiny) {
  std::set<int> points;
  if (scrutiny == Scrutiny::every_point || sweep.points() <= points_checked_quickly) {
    for (int point = 0; point < sweep.points(); ++point) points.insert(point);
    return points;
  }
  int stride = sweep.points();
  for (const SweepAxis& axis : sweep.axes) {
    stride /= count_of(axis.values);
    for (int value = 0; value < count_of(axis.values); ++value) points.insert(value * stride);
  }
  return points;
}

bool promises_anything(const Experiment& experiment) {
  const auto has_sla = [](const Application& each) { return each.sla.stated(); };
  return std::ranges::any_of(experiment.applications, has_sla) ||
         std::ranges::any_of(experiment.events, [&](const Event& event) {
           const auto* submit = std::get_if<event::Submit>(&event.action);
           return submit != nullptr && has_sla(submit->application);
         });
}

}  // namespace

int Sweep::points() const {
  int count = 1;
  for (const SweepAxis& axis : axes) count *= count_of(axis.values);
  return count;
}

int Sweep::most_runs_a_trial() const { return search ? std::bit_width(search->axis.values.size()) : 1; }

std::vector<const SweepAxis*> Sweep::all_axes() const {
  std::vector<const SweepAxis*> all;
  all.reserve(axes.size() + 1);
  for (const SweepAxis& axis : axes) all.push_back(&axis);
  if (search) all.push_back(&search->axis);
  return all;
}

std::vector<const AxisValue*> Sweep::values_of(RunSpec run) const {
  std::vector<const AxisValue*> values;
  int stride = trials();
  for (const SweepAxis& axis : axes) {
    stride /= count_of(axis.values);
    values.push_back(&axis.values[run.trial / stride % axis.values.size()]);
  }
  if (search && run.probe != none) values.push_back(&search->axis.values[run.probe]);
  return values;
}

std::vector<Change> Sweep::changes_of(RunSpec run) const {
  std::vector<Change> all = changes;
  for (const AxisValue* value : values_of(run)) all.insert(all.end(), value->changes.begin(), value->changes.end());
  return all;
}

std::string Sweep::describe(RunSpec run) const {
  const auto named = all_axes();
  const auto values = values_of(run);
  std::string text;
  for (int i = 0; i < count_of(values); ++i)
    text += fmt::format("{}{}={}", i > 0 ? ", " : "", named[i]->name, values[i]->label);
  return text;
}

Experiment Sweep::experiment(RunSpec run) const {
  return read_changed_experiment(base, base_path, changes_of(run), seed_of(run.trial), read_context());
}

std::vector<std::string> check_sweep(const Sweep& sweep, Scrutiny scrutiny) {
  const auto probes = sweep.search ? std::vector{0, count_of(sweep.search->axis.values) - 1} : std::vector{none};
  std::vector<std::string> warnings;
  std::vector<std::string> unmatched = sweep.columns;
  for (const int point : points_to_check(sweep, scrutiny)) {
    for (const int probe : probes) {
      const RunSpec run{point * sweep.repeats, probe};
      Experiment experiment;
      try {
        experiment = sweep.experiment(run);
      } catch (const InputError& error) {
        const std::string place = sweep.describe(run);
        throw InputError(error.what() + (place.empty() ? "" : "\n  in the run with " + place));
      }
      if (sweep.search && sweep.search->needs_sla && !promises_anything(experiment))
        throw InputError(sweep.search->where,
                         "no application has an 'sla' to meet; give one, or say what to 'require'");
      for (const std::string& warning : experiment.warnings) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
      }
      std::erase_if(unmatched, [&](const std::string& pattern) { return may_give_column(experiment, pattern); });
    }
  }
  for (const std::string& pattern : unmatched)
    warnings.push_back(
        Location::in(sweep.path).prefix("no application of the first repeat gives " + in_quotes(pattern)));
  return warnings;
}

std::string describe_size(const Sweep& sweep) {
  const int runs = sweep.trials() * sweep.most_runs_a_trial();
  std::string text = fmt::format("{}{} run{}: ", sweep.search ? "up to " : "", runs, runs == 1 ? "" : "s");
  for (const SweepAxis& axis : sweep.axes) text += fmt::format("{} {} x ", axis.values.size(), axis.name);
  text += fmt::format("{} repeat{}", sweep.repeats, sweep.repeats == 1 ? "" : "s");
  if (sweep.search)
    text += fmt::format(" x {} steps of a search over {}", sweep.most_runs_a_trial(), sweep.search->axis.name);
  return text;
}

}  // namespace mscsim
