#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/experiment.hpp"
#include "model/summary.hpp"

namespace mscsim {

inline constexpr int results_version = 1;

/// Named values, as summary.json has them. The first alternative is null.
using FieldValue = std::variant<std::monostate, bool, double, std::string>;
using Fields = std::vector<std::pair<std::string, FieldValue>>;

Fields totals_fields(const Summary& summary);
Fields plan_fields(const PlanSummary& plan);
/// Without its sinks.
Fields application_fields(const AppSummary& app);
Fields accuracy_fields(const Accuracy& accuracy);

/// `"name": value` for each, with `separator` between them.
std::string json_members(const Fields& fields, std::string_view separator);
std::string summary_to_json(const Experiment& experiment, const Summary& summary);

}  // namespace mscsim
