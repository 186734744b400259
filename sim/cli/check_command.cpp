#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "io/input_file.hpp"
#include "study/load.hpp"
#include "study/sweep/sweep.hpp"

namespace mscsim {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string contents_of(FileKind kind, const Experiment& parts) {
  std::size_t nodes = 0;
  std::size_t operators = 0;
  std::size_t edges = 0;
  for (const Site& site : parts.platform.sites) nodes += site.nodes;
  for (const Application& application : parts.applications) {
    operators += application.graph->operators.size();
    edges += application.graph->edges.size();
  }
  const std::string platform = counted(parts.platform.sites.size(), "site") + " with " + counted(nodes, "node");
  const std::string workload =
      counted(parts.applications.size(), "application") + " with " + counted(operators, "operator");
  if (kind == FileKind::platform) return "a valid platform of " + platform;
  if (kind == FileKind::workload) return "a valid workload of " + workload;
  if (kind == FileKind::graph)
    return "a valid graph of " + counted(operators, "operator") + " and " + counted(edges, "edge");
  return fmt::format("a valid experiment of {:g} s: {}, {}, {}", parts.duration, platform, workload,
                     counted(parts.events.size(), "event"));
}

std::string check_file(const std::string& file, const Overrides& overrides) {
  const auto [kind, parts] = read_input_file(file, overrides, read_context());
  if (kind == FileKind::sweep) {
    const Sweep sweep = read_sweep(file, {overrides.settings});
    print_warnings(check_sweep(sweep, Scrutiny::every_point));
    return "a valid sweep of " + describe_size(sweep);
  }
  print_warnings(parts.warnings);
  return contents_of(kind, parts);
}

}  // namespace

Command check_command() {
  struct Options {
    std::vector<std::string> files;
    Overrides overrides;
  };
  const auto options = std::make_shared<Options>();
  return {"check",
          "Validate files without running anything",
          {{"FILE", "Experiments, sweeps, platforms, workloads or graphs", &options->files, true},
           {"--set", "Change a key first, as a.b=value", &options->overrides.settings}},
          [options] {
            int status = 0;
            for (const std::string& file : options->files) {
              try {
                const std::string verdict = check_file(file, options->overrides);
                std::cout << file << ": " << verdict << '\n';
              } catch (const InputError& error) {
                std::cerr << error.what() << '\n';
                status = 2;
              }
            }
            return status;
          }};
}

}  // namespace mscsim
