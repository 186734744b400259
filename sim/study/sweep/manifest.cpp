#include <fmt/core.h>

#include <array>

#include "io/text/yaml_writer.hpp"
#include "study/sweep/tables.hpp"

namespace mscsim {
namespace {

std::string axis_to_json(const SweepAxis& axis) {
  constexpr std::array<std::string_view, 5> units{"", "s", "B", "B/s", "records/s"};
  std::vector<std::string> labels;
  labels.reserve(axis.values.size());
  for (const AxisValue& value : axis.values) labels.push_back(json_string(value.label));
  return fmt::format(R"({{"name": {}, "label": {}, "unit": "{}", "values": {}}})", json_string(axis.name),
                     json_string(axis.label), units[static_cast<int>(axis.unit)], yaml_flow_list(labels));
}

}  // namespace

std::string manifest_of(const RunStore& store, bool complete) {
  const Sweep& sweep = store.sweep();
  std::vector<std::string> axes;
  axes.reserve(sweep.axes.size());
  for (const SweepAxis& axis : sweep.axes) axes.push_back("\n    " + axis_to_json(axis));
  std::vector<std::string> changes;
  changes.reserve(sweep.changes.size());
  for (const Change& change : sweep.changes) changes.push_back(json_string(change.path + "=" + to_json(change.value)));
  const Fields head{{"version", 1.0 * sweep_version},   {"name", sweep.name},   {"mscsim", MSCSIM_VERSION},
                    {"definition", store.definition()}, {"complete", complete}, {"repeats", 1.0 * sweep.repeats}};
  return fmt::format(
      "{{\n  {},\n  \"seed\": {},\n  \"axes\": {},\n  \"search\": {},\n  \"figures\": {},\n  \"set\": {},\n  \"file\": "
      "{}\n}}\n",
      json_members(head, ",\n  "), sweep.seed, yaml_flow_list(axes),
      sweep.search ? axis_to_json(sweep.search->axis) : "null", sweep.figures ? to_json(sweep.figures) : "[]",
      yaml_flow_list(changes), to_json(sweep.root));
}

}  // namespace mscsim
