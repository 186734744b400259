#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "io/schema.hpp"
#include "study/load.hpp"

namespace mscsim {

Command schema_command() {
  struct Options {
    std::string kind = "experiment";
    bool markdown = false;
  };
  const auto options = std::make_shared<Options>();
  return {"schema",
          "Print the JSON Schema of a kind of file, for editors",
          {{"KIND", "experiment (default), platform, workload or graph", &options->kind},
           {"--markdown", "Print every key as Markdown tables instead", &options->markdown}},
          [options] {
            std::cout << (options->markdown ? keys_in_markdown() : json_schema(options->kind, read_context()));
            return 0;
          }};
}

}  // namespace mscsim
