#pragma once

#include "io/experiment_reader.hpp"
#include "io/text/document.hpp"

namespace mscsim {

/// A new value for the key at a path, as `--set` names it. Its mistakes are reported where the value was written.
struct Change {
  std::string path;
  Node value;
};

/// From "a.b=value". `folder` anchors the paths in the value. Throws InputError.
Change parse_setting(const std::string& setting, const std::string& folder, Documents& documents);
std::vector<Change> parse_settings(const Overrides& overrides, Documents& documents);

/// `parse_experiment` for a document that is parsed already, so that one can serve many experiments.
Experiment read_changed_experiment(Node root, const std::string& path, const std::vector<Change>& changes,
                                   std::optional<std::uint64_t> seed, const ReadContext& context);

}  // namespace mscsim
