#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/read_context.hpp"
#include "model/experiment.hpp"

namespace mscsim {

/// Changes to a file, as the command line gives them.
struct Overrides {
  std::vector<std::string> settings;  ///< Each "a.b=value", the value in YAML.
  std::optional<std::uint64_t> seed;
  std::string folder;  ///< Anchors relative paths in the settings; empty for the working folder.
};

/// Reads and validates an experiment. Throws InputError.
Experiment read_experiment(const std::string& path, const Overrides& overrides, const ReadContext& context);

/// The same for text in memory. `path` names it in messages and anchors its relative paths.
Experiment parse_experiment(const std::string& text, const std::string& path, const Overrides& overrides,
                            const ReadContext& context);

/// Reads one graph, static or with rates, in our format or any that can be imported. Throws InputError.
Graph read_graph(const std::string& path);
/// The same, adding to `warnings`.
Graph read_graph(const std::string& path, std::vector<std::string>& warnings);

/// Reads one event, in JSON or YAML, and validates it against the experiment, whose `submit` events name applications
/// too. Its time is `now` unless it has an `at`. The text may name no file. Throws InputError.
Event parse_event(const std::string& text, double now, const Experiment& experiment, const ReadContext& context);

/// The same for one application, which is submitted at `now`.
Application parse_application(const std::string& text, double now, const Experiment& experiment,
                              const ReadContext& context);

}  // namespace mscsim
