#pragma once

#include <string>

#include "io/changed_experiment.hpp"
#include "io/format/reading.hpp"

namespace mscsim {

/// The document with one "a.b=value" applied. A step of the path is a key; or in a list a name, an id, a position
/// from 0, a pattern with * or, to append, +. Steps reach into the files that sections name. `folder` anchors the
/// paths in the value.
Node apply_setting(Node root, const std::string& setting, const std::string& folder, Reading& reading);
Node apply_change(Node root, const Change& change, Reading& reading);

}  // namespace mscsim
