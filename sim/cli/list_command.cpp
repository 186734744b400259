#include <fmt/core.h>

#include "cli/command.hpp"
#include "control/adaptation.hpp"

namespace mscsim {
namespace {

template <class Algorithm>
void print_registry(std::string_view key, const Registry<Algorithm>& registry) {
  fmt::print("controller.{}\n", key);
  for (const auto& entry : registry.entries()) fmt::print("  {:<16}{}\n", entry.name, entry.description);
}

int list_algorithms() {
  print_registry("clustering", clustering_algorithms());
  print_registry("placement", placement_algorithms());
  print_registry("estimator", cost_estimators());
  print_registry("adaptation", adaptation_policies());
  return 0;
}

}  // namespace

Command list_command() { return {"list", "Show the algorithms that an experiment can name", {}, list_algorithms}; }

}  // namespace mscsim
