#include "study/sweep/axis_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "io/results/cells.hpp"
#include "io/text/keys.hpp"
#include "io/text/strings.hpp"
#include "study/sweep/columns.hpp"

namespace mscsim {
namespace {

struct AxisDraft {
  Node key, values, cases, from, to, step;
  std::optional<double> factor;
};

void declare_span(Keys& keys, AxisDraft& draft, SweepAxis& axis) {
  draft.key = keys.nested("key", "text|text[]", "The path, or the paths, that it sets.");
  keys.name("label", axis.label, "What figures call it.");
  draft.values = keys.nested("values", "any[]", "Its values.");
  draft.from = keys.nested("from", "quantity", "Its first value, in place of 'values'.");
  draft.to = keys.nested("to", "quantity", "No value is above this.");
  draft.step = keys.nested("step", "quantity", "Added to each value to make the next; by default 1.");
  keys.number("factor", draft.factor, {Unit::number, 1 + 1e-6}, "Multiplies each value to make the next.");
}

void declare_axis_keys(Keys& keys, AxisDraft& draft, SweepAxis& axis) {
  declare_span(keys, draft, axis);
  draft.cases = keys.nested("cases", "changes{}", "Named sets of changes, in place of a key and its values.");
}

/// Returns the requirements.
Node declare_search_keys(Keys& keys, AxisDraft& draft, SweepSearch& search) {
  std::string find;
  keys.require({"key", "find"});
  keys.name("name", search.axis.name, "Its column; by default the last step of its key.");
  keys.name("find", find, {"lowest", "highest"}, "Which of the values that pass is wanted.");
  search.lowest = find == "lowest";
  declare_span(keys, draft, search.axis);
  return keys.nested("require", "bounds{}", "Bounds on columns of runs.csv; by default, that every SLA is met.");
}

/// Returns both. Their unit depends on their column.
std::pair<Node, Node> declare_bounds(Keys& keys) {
  return {keys.nested("min", "quantity", "The least that passes."),
          keys.nested("max", "quantity", "The most that passes.")};
}

/// The first unit in which all the values can be read.
std::optional<Unit> common_unit(std::span<const Node> values) {
  for (const Unit unit : {Unit::number, Unit::seconds, Unit::bytes, Unit::bandwidth, Unit::rate}) {
    try {
      for (const Node value : values) parse_quantity(value.text(), unit);
      return unit;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

std::vector<Node> values_in_span(Node node, const AxisDraft& draft, SweepAxis& axis, Documents& documents) {
  if (!draft.from || !draft.to) node.fail("an axis needs 'values', or 'from' and 'to', or 'cases'");
  if (draft.step && draft.factor) draft.step.fail("give either 'step' or 'factor'");
  // Without a unit, reading the ends as numbers gives the error.
  axis.unit = common_unit(std::array{draft.from, draft.to}).value_or(Unit::number);
  if (axis.unit != Unit::number && !draft.step && !draft.factor)
    node.fail("a range with units needs a 'step' or a 'factor'");
  const Range any{axis.unit, -Range::huge};
  const double from = (draft.factor ? any.positive() : any).read(draft.from, "from");
  const double to = any.read(draft.to, "to");
  const double step = draft.step ? any.positive().read(draft.step, "step") : 1;
  if (to < from) draft.to.fail("'to' is below 'from'; swap them");
  const double steps = draft.factor ? std::log(to / from) / std::log(*draft.factor) : (to - from) / step;
  if (steps < 1 - 1e-9 && to > from) node.fail("'to' is less than one step from 'from'; give a smaller 'step'");
  limits::runs.check(steps, node.where());
  std::vector<Node> values;
  for (int i = 0; i <= steps + 1e-9; ++i) {
    std::string text;
    append_number(text, draft.factor ? from * std::pow(*draft.factor, i) : from + i * step);
    values.push_back(documents.scalar(text, draft.from));
  }
  return values;
}

std::string label_of_value(Node value) {
  if (!value) return "default";
  return value.is_scalar() ? std::string(value.text()) : to_json(value);
}

void fill_axis(SweepAxis& axis, Node node, const AxisDraft& draft, Documents& documents) {
  const bool span = draft.from || draft.to || draft.step || draft.factor;
  if (draft.values && span) draft.values.fail("give either 'values', or 'from' and 'to'");
  const auto listed = draft.values.items("values");
  const auto values =
      draft.values ? std::vector(listed.begin(), listed.end()) : values_in_span(node, draft, axis, documents);
  const auto paths = draft.key.is_list() ? draft.key.children() : std::span(&draft.key, 1);
  if (paths.empty()) draft.key.fail("'key' is empty; give a path such as controller.clustering");
  for (const Node value : values) {
    AxisValue& added = axis.values.emplace_back(AxisValue{label_of_value(value)});
    for (const Node path : paths) check_change(added.changes.emplace_back(Change{read_name(path, "key"), value}));
  }
}

void fill_cases(SweepAxis& axis, Node cases) {
  if (!cases.is_map())
    cases.fail("'cases' must be a map such as {small: {a.b: 1}, large: {a.b: 9}}, not " + cases.describe());
  for (int entry = 0; entry < cases.entries(); ++entry)
    axis.values.push_back({read_name(cases.key(entry), "case"), read_changes(cases.value(entry), "a case")});
}

void check_axis(const SweepAxis& axis, Node node, const std::vector<SweepAxis>& earlier) {
  if (axis.values.empty()) node.fail(fmt::format("axis '{}' has no values; give at least one", axis.name));
  if (is_reserved_column(axis.name) || is_further_column(axis.name) ||
      std::ranges::count(earlier, axis.name, &SweepAxis::name) > 0)
    node.fail(fmt::format("runs.csv has a column '{}' already; give this axis another name", axis.name));
  std::set<std::string> labels;
  for (const AxisValue& value : axis.values) {
    if (!labels.insert(value.label).second)
      node.fail(fmt::format("axis '{}' has the value {} twice; remove one", axis.name, in_quotes(value.label)));
  }
  for (const SweepAxis& other : earlier) {
    const auto sets = [](const SweepAxis& which, const std::string& path) {
      return std::ranges::all_of(which.values, [&](const AxisValue& value) {
        return std::ranges::count(value.changes, path, &Change::path) > 0;
      });
    };
    for (const Change& change : axis.values[0].changes) {
      if (sets(axis, change.path) && sets(other, change.path))
        node.fail(fmt::format("axes '{}' and '{}' both set {}; keep one", other.name, axis.name, change.path));
    }
  }
}

/// An axis that is known by its path is named after the last step, unless that could be confused.
std::string short_name(const std::string& path, Node axes) {
  const auto last_step = [](std::string_view text) { return std::string(text.substr(text.rfind('.') + 1)); };
  int alike = 0;
  for (int entry = 0; entry < axes.entries(); ++entry)
    alike += last_step(axes.key(entry).text()) == last_step(path) ? 1 : 0;
  return alike > 1 || is_reserved_column(last_step(path)) ? path : last_step(path);
}

/// Values that are not quantities, such as names or maps, are taken in the order given.
void check_rising(std::span<const Node> values) {
  for (std::size_t i = 1; i < values.size(); ++i) {
    const auto unit = common_unit(values.subspan(i - 1, 2));
    if (unit && parse_quantity(values[i].text(), *unit) < parse_quantity(values[i - 1].text(), *unit))
      values[i].fail("the values of a search must rise; sort them");
  }
}

Unit unit_of_column(const std::string& column) {
  if (column.ends_with("_s") || column.ends_with("_seconds")) return Unit::seconds;
  return column.ends_with("bytes") ? Unit::bytes : Unit::number;
}

std::vector<Requirement> read_requirements(Node map) {
  if (map.entries() == 0) map.fail("'require' must be a map such as {latency_mean_s: {max: 2}}, not " + map.describe());
  std::vector<Requirement> requirements;
  for (int entry = 0; entry < map.entries(); ++entry) {
    Requirement& added = requirements.emplace_back(Requirement{read_result_column(map.key(entry))});
    if (map.value(entry).entries() == 0)
      map.key(entry).fail("a requirement needs bounds, as in {max: 2} or {min: 100}");
    Node least, most;
    read_keys(map.value(entry), "a requirement", [&](Keys& keys) { std::tie(least, most) = declare_bounds(keys); });
    const Range any{unit_of_column(added.column), -Range::huge};
    if (least) added.least = any.read(least, "min");
    if (most) added.most = any.read(most, "max");
    if (added.least > added.most) map.value(entry).fail("'min' is above 'max', so nothing can pass; swap them");
  }
  return requirements;
}

}  // namespace

void define_axes(Keys& definitions) {
  AxisDraft draft;
  SweepSearch search;
  definitions.nested("changes", "any{}", "New values, each under the path of its key.");
  definitions.nested("axis", "any[]|axis_keys", "A list of values for the path that names it, or a map.");
  definitions.section("axis_keys", "Listed values, a range, or cases.",
                      [&](Keys& keys) { declare_axis_keys(keys, draft, search.axis); });
  definitions.section("search", "An axis to search by bisection.",
                      [&](Keys& keys) { declare_search_keys(keys, draft, search); });
  definitions.section("bounds", "What a column must stay within.", declare_bounds);
}

void check_change(const Change& change) {
  if (change.path == "seed")
    change.value.fail("a sweep chooses the seeds; give it 'repeats' and a first 'seed', or --repeats and --seed");
}

std::string read_result_column(Node name) {
  std::string column = read_name(name, "column");
  std::vector<std::string> known = result_columns();
  known.insert(known.end(), timing_columns().begin(), timing_columns().end());
  if (!is_further_column(column)) read_position(name, "column", known);
  return column;
}

std::vector<Change> read_changes(Node map, std::string_view what) {
  if (map && !map.is_map())
    map.fail(fmt::format("{} must be a map such as {{controller.merge: false}}, not {}", what, map.describe()));
  std::vector<Change> changes;
  for (int entry = 0; entry < map.entries(); ++entry)
    check_change(changes.emplace_back(Change{read_name(map.key(entry), "key"), map.value(entry)}));
  return changes;
}

std::vector<SweepAxis> read_axes(Node map, Documents& documents) {
  if (map && !map.is_map())
    map.fail("'axes' must be a map such as {controller.clustering: [toc, gc]}, not " + map.describe());
  std::vector<SweepAxis> axes;
  for (int entry = 0; entry < map.entries(); ++entry) {
    const Node node = map.value(entry);
    SweepAxis axis{read_name(map.key(entry), "axis")};
    AxisDraft draft;
    if (node.is_map()) {
      read_keys(node, "an axis", [&](Keys& keys) { declare_axis_keys(keys, draft, axis); });
    } else {
      if (!node.is_list())
        map.key(entry).fail("an axis must be a list of values, or a map; a fixed value goes under 'set'");
      draft.values = node;
    }
    if (draft.cases) {
      if (node.entries() > (node["label"] ? 2 : 1))
        draft.cases.fail("'cases' name their own keys and values; keep only 'label' beside them");
      fill_cases(axis, draft.cases);
    } else {
      if (!draft.key) {
        draft.key = map.key(entry);
        axis.name = short_name(axis.name, map);
      }
      fill_axis(axis, node, draft, documents);
    }
    check_axis(axis, map.key(entry), axes);
    axes.push_back(std::move(axis));
  }
  return axes;
}

SweepSearch read_search(Node map, const std::vector<SweepAxis>& axes, Documents& documents) {
  SweepSearch search;
  search.where = map.where();
  AxisDraft draft;
  Node require;
  read_keys(map, "the search", [&](Keys& keys) { require = declare_search_keys(keys, draft, search); });
  fill_axis(search.axis, map, draft, documents);
  if (search.axis.name.empty() && !search.axis.values.empty())
    search.axis.name = short_name(search.axis.values[0].changes[0].path, {});
  check_axis(search.axis, map, axes);
  check_rising(draft.values.children());
  search.needs_sla = !require;
  search.requirements =
      require ? read_requirements(require)
              : std::vector<Requirement>{{"sla_violation_s", -infinity, 0}, {"never_started", -infinity, 0}};
  return search;
}

}  // namespace mscsim
