#pragma once

#include <string>

#include "io/format/reading.hpp"
#include "io/text/keys.hpp"

namespace mscsim {

/// For the schema.
void declare_generate(Keys& keys);

/// The graph that a `generate` map gives the application called `name`, after `overrides`.
Graph read_generated(Node node, Node overrides, const std::string& name, const Experiment& experiment,
                     Reading& reading);

}  // namespace mscsim
