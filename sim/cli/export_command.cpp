#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "io/experiment_writer.hpp"
#include "io/input_file.hpp"
#include "io/job_import.hpp"
#include "io/text/text_file.hpp"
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
    if (options.application.empty() ? parts.applications.size() > 1 : application.name != options.application) continue;
    Graph graph = *application.graph;
    graph.name = application.name;
    return graph;
  }
  if (names.empty()) throw InputError(Location::in(options.file), "it has no application to draw; try --format yaml");
  throw InputError(Location::in(options.file),
                   "name one of its applications with --application; " + suggest(options.application, names));
}

int export_file(const ExportOptions& options) {
  const std::vector<std::string> formats{"dot", "yaml", "json"};
  if (std::ranges::count(formats, options.format) == 0)
    throw InputError("unknown format " + in_quotes(options.format) + "; " + suggest(options.format, formats));
  const FileKind kind = kind_of_file(options.file);
  const Experiment parts = read_input_file(options.file, kind, options.overrides, read_context());
  for (const std::string& warning : parts.warnings) std::cerr << "warning: " << warning << '\n';
  if (options.format == "dot") {
    std::cout << graph_to_dot(chosen_graph(parts, options));
    return 0;
  }
  const std::string yaml = kind == FileKind::graph || !options.application.empty()
                               ? graph_file_to_yaml(chosen_graph(parts, options))
                           : kind == FileKind::platform ? platform_to_yaml(parts.platform)
                           : kind == FileKind::workload ? workload_to_yaml(parts.applications)
                                                        : experiment_to_yaml(parts);
  std::cout << (options.format == "json" ? yaml_to_json(yaml) + "\n" : yaml);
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
