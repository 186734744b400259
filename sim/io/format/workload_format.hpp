#pragma once

#include <optional>
#include <vector>

#include "io/format/graph_format.hpp"

namespace mscsim {

/// For the schema.
void declare_workload(Keys& keys);
void declare_application(Keys& keys);
void declare_arrivals(Keys& keys);
void declare_arriving_graph(Keys& keys);

/// These read against the experiment's seed, duration and platform. `at` is the time of the event that submits one.
Application read_application(Node node, std::optional<double> at, const Experiment& experiment, Reading& reading);
std::vector<Application> read_workload(Node value, const Experiment& experiment, Reading& reading);

/// An application's keys, all but its graph.
KeyWriter write_application(const Application& application);

}  // namespace mscsim
