#include "study/sweep/axis_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "io/results/cells.hpp"
#include "io/text/keys.hpp"
#include "io/text/text_file.hpp"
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

/// The first unit in which both ends can be read. If there is none, reading them as numbers gives the error.
Unit unit_of_span(const AxisDraft& draft) {
  for (const Unit unit : {Unit::number, Unit::seconds, Unit::bytes, Unit::bandwidth, Unit::rate}) {
    try {
      for (const Node end : {draft.from, draft.to}) parse_quantity(end.text(), unit);
      return unit;
    } catch (const InputError&) {
      continue;
    }
  }
  return Unit::number;
}

std::vector<Node> values_in_span(Node node, const AxisDraft& draft, SweepAxis& axis, Documents& documents) {
  if (!draft.from || !draft.to) node.fail("an axis needs 'values', or 'from' and 'to', or 'cases'");
  if (draft.step && draft.factor) draft.step.fail("give either 'step' or 'factor'");
  axis.unit = unit_of_span(draft);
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

void fill_axis(SweepAxis& axis, Node node, const AxisDraft& draft, Documents& documents) {
  const bool span = draft.from || draft.to || draft.step || draft.factor;
  if (draft.values && span) draft.values.fail("give either 'values', or 'from' and 'to'");
  const auto listed = draft.values.items("values");
  const auto values =
      draft.values ? std::vector(listed.begin(), listed.end()) : values_in_span(node, draft, axis, documents);
  const auto paths = draft.key.is_list() ? draft.key.children() : std::span(&draft.key, 1);
  if (paths.empty()) draft.key.fail("'key' is empty; give a path such as controller.clustering");
  for (const Node value : values) {
    AxisValue& added = axis.values.emplace_back(AxisValue{value.is_scalar() ? std::string(value.text())
                                                          : value           ? to_json(value)
                                                                            : "default"});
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

std::vector<Requirement> read_requirements(Node map) {
  if (map.entries() == 0) map.fail("'require' must be a map such as {latency_mean_s: {max: 2}}, not " + map.describe());
  std::vector<Requirement> requirements;
  for (int entry = 0; entry < map.entries(); ++entry) {
    Requirement& added = requirements.emplace_back(Requirement{read_result_column(map.key(entry))});
    const Unit unit = added.column.ends_with("_s") || added.column.ends_with("_seconds") ? Unit::seconds
                      : added.column.ends_with("bytes")                                  ? Unit::bytes
                                                                                         : Unit::number;
    if (map.value(entry).entries() == 0)
      map.key(entry).fail("a requirement needs bounds, as in {max: 2} or {min: 100}");
    read_keys(map.value(entry), "a requirement", [&](Keys& keys) {
      keys.number("min", added.least, {unit, -Range::huge}, "The least that passes.");
      keys.number("max", added.most, {unit, -Range::huge}, "The most that passes.");
    });
    if (added.least > added.most) map.value(entry).fail("'min' is above 'max', so nothing can pass; swap them");
  }
  return requirements;
}

}  // namespace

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
      read_keys(node, "an axis", [&](Keys& keys) {
        declare_span(keys, draft, axis);
        draft.cases = keys.nested("cases", "any{}", "Named sets of changes, in place of a key and its values.");
      });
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
  std::string find;
  read_keys(map, "the search", [&](Keys& keys) {
    keys.require({"key", "find"});
    keys.name("name", search.axis.name, "Its column; by default the last step of its key.");
    keys.name("find", find, {"lowest", "highest"}, "Which of the values that pass is wanted.");
    declare_span(keys, draft, search.axis);
    require = keys.nested("require", "bounds{}", "Bounds on columns of runs.csv; by default, that every SLA is met.");
  });
  search.lowest = find == "lowest";
  fill_axis(search.axis, map, draft, documents);
  if (search.axis.name.empty() && !search.axis.values.empty())
    search.axis.name = short_name(search.axis.values[0].changes[0].path, {});
  check_axis(search.axis, map, axes);
  const auto listed = draft.values.children();
  for (int i = 1; i < count_of(listed); ++i) {
    const auto before = parse_number(listed[i - 1].text());
    const auto after = parse_number(listed[i].text());
    if (before && after && *after < *before) listed[i].fail("the values of a search must rise; sort them");
  }
  search.needs_sla = !require;
  search.requirements =
      require ? read_requirements(require)
              : std::vector<Requirement>{{"sla_violation_s", -infinity, 0}, {"never_started", -infinity, 0}};
  return search;
}

}  // namespace mscsim
