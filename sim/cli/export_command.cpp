#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "io/experiment_writer.hpp"
#include "io/input_file.hpp"
#include "io/job_import.hpp"
#include "io/text/strings.hpp"
#include "study/load.hpp"

namespace mscsim {
namespace {

struct ExportOptions {
  std::string file;
  std::string format = "dot";
  std::string application;
  Overrides overrides;
};

Graph chosen_graph(const Experiment& parts, const ExportOptions& options) {
  std::vector<std::string> names;
  for (const Application& application : parts.applications) {
    names.push_back(application.name);
    const bool only_one = options.application.empty() && parts.applications.size() == 1;
    if (!only_one && application.name != options.application) continue;
    Graph graph = *application.graph;
    graph.name = application.name;
    return graph;
  }
  if (names.empty()) throw InputError(Location::in(options.file), "it has no application to draw; try --format yaml");
  throw InputError(Location::in(options.file),
                   "name one of its applications with --application; " + suggest(options.application, names));
}

std::string resolved_yaml(FileKind kind, const Experiment& parts, const ExportOptions& options) {
  if (kind == FileKind::graph || !options.application.empty()) return graph_file_to_yaml(chosen_graph(parts, options));
  if (kind == FileKind::platform) return platform_to_yaml(parts.platform);
  if (kind == FileKind::workload) return workload_to_yaml(parts.applications);
  return experiment_to_yaml(parts);
}

int export_file(const ExportOptions& options) {
  const std::vector<std::string> formats{"dot", "yaml", "json"};
  if (std::ranges::count(formats, options.format) == 0)
    throw InputError("unknown format " + in_quotes(options.format) + "; " + suggest(options.format, formats));
  const auto [kind, parts] = read_input_file(options.file, options.overrides, read_context());
  if (kind == FileKind::sweep)
    throw InputError(Location::in(options.file), "this is a sweep; name its base experiment");
  print_warnings(parts.warnings);
  if (options.format == "dot") {
    std::cout << graph_to_dot(chosen_graph(parts, options));
  } else {
    const std::string yaml = resolved_yaml(kind, parts, options);
    std::cout << (options.format == "json" ? yaml_to_json(yaml) + "\n" : yaml);
  }
  return 0;
}

}  // namespace

Command export_command() {
  const auto options = std::make_shared<ExportOptions>();
  return {"export",
          "Print a graph as DOT, or a file with its defaults and includes resolved",
          {{"FILE", "An experiment, a platform, a workload or a graph", &options->file, true},
           {"--format", "dot (default), yaml or json", &options->format},
           {"--application", "Print only this application's graph", &options->application},
           {"--set", "Change a key first, as a.b=value", &options->overrides.settings}},
          [options] { return export_file(*options); }};
}

}  // namespace mscsim
