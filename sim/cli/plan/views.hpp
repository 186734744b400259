#pragma once

#include <string>

#include "study/plan_report.hpp"

namespace mscsim {

std::string plan_to_text(const PlanReport& report);

/// A Graphviz graph with a box for each site and engine. An operator appears once in each that runs some of it.
std::string plan_to_dot(const PlanReport& report);

/// "svg", "png", "pdf" or "dot", by the file's extension. Throws InputError for any other.
std::string picture_format(const std::string& path);

/// Saves a Graphviz graph, laid out by the program `dot` unless the format is "dot" itself.
void write_picture(const std::string& graph, const std::string& path);

}  // namespace mscsim
