#include <fmt/core.h>

#include <algorithm>

#include "io/format/reading.hpp"
#include "io/text/keys.hpp"
#include "io/text/text_file.hpp"
#include "study/sweep/axis_format.hpp"
#include "study/sweep/columns.hpp"

namespace mscsim {
namespace {

constexpr std::int64_t highest_seed = INT64_MAX - limits::runs.most;

void want_column(Sweep& sweep, const std::string& column) {
  if (is_further_column(column) && std::ranges::count(sweep.columns, column) == 0) sweep.columns.push_back(column);
}

void check_selection(Node selection, const Sweep& sweep) {
  if (selection && !selection.is_map()) selection.fail("'where' must be a map such as {clustering: toc}");
  for (int entry = 0; entry < selection.entries(); ++entry) {
    const SweepAxis& axis = sweep.axes[read_position(selection.key(entry), "axis", names_of(sweep.axes))];
    std::vector<std::string> labels;
    labels.reserve(axis.values.size());
    for (const AxisValue& value : axis.values) labels.push_back(value.label);
    const Node chosen = selection.value(entry);
    for (const Node value : chosen.is_list() ? chosen.children() : std::span(&chosen, 1))
      read_position(value, "value", labels);
  }
}

/// The analysis package draws it. Its mistakes should show before the runs are made.
std::string check_figure(Node figure, Sweep& sweep) {
  if (sweep.axes.empty()) figure.fail("a figure needs an axis; add 'axes'");
  std::string name;
  read_keys(figure, "a figure", [&](Keys& keys) {
    std::string text;
    bool flag = false;
    keys.require({"name", "x", "y"});
    keys.name("name", name, "Its files are NAME.png and NAME.pdf.");
    keys.name("title", text, "Written above it.");
    keys.name("y_label", text, "Replaces the name of the vertical axis.");
    keys.name("average", text, {"mean", "median"}, "How repeats are summed up.");
    if (const Node against = keys.nested("against", "text", "A column that gives each value of 'x' its place."))
      want_column(sweep, read_result_column(against));
    keys.name("kind", text, {"line", "bar"}, "By default, lines for a numeric axis and bars for another.");
    for (const auto* role : {"x", "by", "panels"}) keys.name(role, text, names_of(sweep.axes), "An axis.");
    for (const auto* scale : {"log_x", "log_y"}) keys.flag(scale, flag, "Whether the scale is logarithmic.");
    keys.flag("together", flag, "Whether the columns of 'y' share a panel.");
    check_selection(keys.nested("where", "any{}", "The values of axes to keep."), sweep);
    const Node y = keys.nested("y", "text|text[]", "Columns of runs.csv.");
    if (y.is_list() && y.children().empty()) y.fail("'y' is empty; name a column of runs.csv");
    for (const Node column : y.is_list() ? y.children() : std::span(&y, y ? 1 : 0)) {
      if (!sweep.search || column.text() != sweep.search->axis.name) want_column(sweep, read_result_column(column));
    }
  });
  if (name.find('/') != std::string::npos || name.starts_with('.'))
    figure["name"].fail("a figure's name becomes a file's; leave out slashes and a leading dot");
  return name;
}

void read_base(Node base, Sweep& sweep) {
  sweep.base_path = base.is_scalar() ? Reading().open(base) : sweep.path;
  sweep.base = base.is_scalar() ? sweep.documents->load(sweep.base_path) : base;
  if (!sweep.base.is_map() || sweep.base["base"]) base.fail("'base' must be an experiment, or the path of one");
}

}  // namespace

Sweep read_sweep(const std::string& path, const SweepOverrides& overrides) {
  Sweep sweep;
  sweep.path = resolve_path("", path);
  sweep.name = stem_of(sweep.path);
  const Node root = sweep.root = sweep.documents->load(sweep.path);
  if (!root["base"] && (root["platform"] || root["workload"]))
    root.fail("this is an experiment; use 'mscsim run', or write a sweep that names it as its 'base'");
  Node base, set, axes, search, columns;
  std::string keep;
  sweep.seed = none;
  read_keys(root, "the sweep", [&](Keys& keys) {
    keys.require({"base"});
    declare_preamble(keys);
    keys.name("name", sweep.name, "Its name in results.");
    base = keys.nested("base", "experiment|path", "The experiment that the runs vary.");
    set = keys.nested("set", "any{}", "Changes for every run.");
    axes = keys.nested("axes", "axis{}", "Every combination of their values is run.");
    search = keys.nested("search", "search", "An axis to search by bisection.");
    keys.integer("repeats", sweep.repeats, 1, limits::runs.most, "Runs of each combination, with consecutive seeds.");
    keys.integer("seed", sweep.seed, std::int64_t{0}, highest_seed, "That of the first repeat; by default the base's.");
    keys.number("timeout", sweep.timeout, range::seconds.positive().or_unlimited(), "Wall-clock time for one run.");
    keys.name("keep", keep, {"row", "folder"}, "Whether each run also gets a folder of results.");
    columns = keys.nested("columns", "text[]", "Patterns of further columns for runs.csv.");
    sweep.figures = keys.nested("figures", "figure[]", "What 'mscsim plot' draws.");
  });
  read_base(base, sweep);
  if (sweep.seed == none)
    sweep.seed = sweep.base["seed"] ? read_integer(sweep.base["seed"], "seed", 0, highest_seed) : 1;
  sweep.keep_folders = keep == "folder";
  sweep.changes = read_changes(set, "'set'");
  sweep.axes = read_axes(axes, *sweep.documents);
  if (search) {
    sweep.search = read_search(search, sweep.axes, *sweep.documents);
    for (const Requirement& requirement : sweep.search->requirements) want_column(sweep, requirement.column);
  }
  for (const Node column : columns.items("columns")) want_column(sweep, read_result_column(column));
  std::vector<std::string> figures;
  for (const Node figure : sweep.figures.items("figures")) {
    figures.push_back(check_figure(figure, sweep));
    if (std::ranges::count(figures, figures.back()) > 1)
      figure["name"].fail("another figure has this name; rename one");
  }

  for (const std::string& setting : overrides.settings) {
    const Change& change = sweep.changes.emplace_back(parse_setting(setting, "", *sweep.documents));
    check_change(change);
    for (const SweepAxis* axis : sweep.all_axes()) {
      if (std::ranges::count(axis->values[0].changes, change.path, &Change::path) > 0)
        change.value.fail(fmt::format("axis '{}' sets this key; change the axis", axis->name));
    }
  }
  sweep.seed = overrides.seed.value_or(sweep.seed);
  if (sweep.seed < 0 || sweep.seed > highest_seed)
    throw InputError("--seed is out of range; give a whole number from 0");
  sweep.timeout = overrides.timeout.value_or(sweep.timeout);
  if (sweep.timeout <= 0) throw InputError("--timeout must be above 0, as in --timeout 10min");
  const std::int64_t repeats = overrides.repeats.value_or(sweep.repeats);
  if (repeats < 1) throw InputError("--repeats must be at least 1");
  double runs = 1.0 * repeats * sweep.most_runs_a_trial();
  for (const SweepAxis& axis : sweep.axes) runs *= axis.values.size();
  limits::runs.check(runs, (axes ? axes : root).where());
  sweep.repeats = static_cast<int>(repeats);
  return sweep;
}

}  // namespace mscsim
