#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "io/schema.hpp"
#include "io/text/strings.hpp"
#include "study/load.hpp"
#include "study/sweep/sweep.hpp"

namespace mscsim {
namespace {

std::string schema_of(const std::string& kind) {
  const std::vector<std::string> kinds{"experiment", "platform", "workload", "graph", "sweep"};
  if (std::ranges::count(kinds, kind) == 0)
    throw InputError("there is no schema for " + in_quotes(kind) + "; " + suggest(kind, kinds));
  return kind == "sweep" ? sweep_json_schema(read_context()) : json_schema(kind, read_context());
}

}  // namespace

Command schema_command() {
  struct Options {
    std::string kind = "experiment";
    bool markdown = false;
  };
  const auto options = std::make_shared<Options>();
  return {"schema",
          "Print the JSON Schema of a kind of file, for editors",
          {{"KIND", "experiment (default), platform, workload, graph or sweep", &options->kind},
           {"--markdown", "Print every key as Markdown tables instead", &options->markdown}},
          [options] {
            std::cout << (options->markdown ? keys_in_markdown() : schema_of(options->kind));
            return 0;
          }};
}

}  // namespace mscsim
