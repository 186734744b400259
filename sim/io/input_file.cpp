#include "io/input_file.hpp"

#include <algorithm>

#include "io/format/overrides.hpp"
#include "io/format/platform_format.hpp"
#include "io/format/validation.hpp"
#include "io/format/workload_format.hpp"
#include "io/text/text_file.hpp"

namespace mscsim {

FileKind kind_of_file(const std::string& path) {
  if (lower_case(path).ends_with(".xml")) return FileKind::platform;
  const std::string file = resolve_path("", path);
  const std::string text = read_text_file(file);
  Documents documents;
  Node root;
  try {
    root = documents.parse(text, file);
  } catch (const InputError&) {
    return FileKind::graph;  // The graph reader repeats the error, unless this is a foreign format.
  }
  const auto has_any = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return bool(root[key]); });
  };
  if (has_any({"operators", "plan", "nodes", "archive", "spouts", "bolts"})) return FileKind::graph;
  if (has_any({"base", "axes"})) return FileKind::sweep;
  if (has_any({"duration", "platform", "workload", "controller"})) return FileKind::experiment;
  if (has_any({"applications", "arrivals"})) return FileKind::workload;
  return has_any({"sites", "links", "file", "matrix"}) ? FileKind::platform : FileKind::graph;
}

Experiment read_input_file(const std::string& path, FileKind kind, const Overrides& overrides,
                           const ReadContext& context) {
  if (kind == FileKind::experiment) return read_experiment(path, overrides, context);
  if (kind == FileKind::sweep) throw InputError(Location::in(path), "this is a sweep; name its base experiment");
  Reading reading(context);
  Documents& documents = reading.documents;
  const Node name = documents.parse(json_string(path), Origin{Location::in(path), "", false});
  Node root = kind == FileKind::platform ? follow_platform(name, reading)
              : kind == FileKind::graph  ? follow_graph(name, reading)
                                         : reading.follow(name);
  for (const std::string& setting : overrides.settings) root = apply_setting(root, setting, overrides.folder, reading);
  Experiment parts{stem_of(path), overrides.seed.value_or(1), 3600};
  if (kind == FileKind::platform) {
    // The experiment that uses the file may give the capacity.
    if (!root["capacity"]) root = documents.with(root, documents.scalar("capacity", name), documents.scalar("1", name));
    parts.platform = read_platform(root, reading);
  } else if (kind == FileKind::workload) {
    parts.applications = read_workload(root, parts, reading);
    Validator(parts, reading).know_applications();
  } else {
    Graph graph = read_graph_node(root, {}, reading);
    if (graph.name.empty()) graph.name = parts.name;
    parts.applications.push_back({graph.name, std::make_shared<const Graph>(graph)});
  }
  parts.warnings = std::move(reading.warnings);
  return parts;
}

}  // namespace mscsim
