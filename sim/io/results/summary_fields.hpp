#pragma once

#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "io/text/json_writer.hpp"
#include "model/experiment.hpp"
#include "model/summary.hpp"

namespace mscsim {

inline constexpr int results_version = 1;

/// Named values, as summary.json has them. The first alternative is null.
using FieldValue = std::variant<std::monostate, bool, double, std::string>;
using Fields = std::vector<std::pair<std::string, FieldValue>>;

Fields totals_fields(const Summary& summary);
Fields plan_fields(const PlanSummary& plan);
/// Without its sinks, limit, incidents and operators.
Fields application_fields(const AppSummary& app);
Fields operator_fields(const OperatorSummary& op);
Fields accuracy_fields(const Accuracy& accuracy);

/// Adds them to the object that is open, and returns the writer.
JsonWriter& write_fields(JsonWriter& json, const Fields& fields);
/// Gives `write` the text of summary.json, piece by piece.
void write_summary(const Experiment& experiment, const Summary& summary,
                   const std::function<void(std::string_view)>& write);
std::string summary_to_json(const Experiment& experiment, const Summary& summary);

}  // namespace mscsim
