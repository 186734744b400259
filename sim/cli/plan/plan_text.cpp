#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/plan/views.hpp"
#include "cli/terminal.hpp"
#include "io/text/strings.hpp"

namespace mscsim {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::string aligned(const TextRows& rows) {
  const auto width_of = [](const std::string& text) {
    return text.size() - std::ranges::count_if(text, continues_character);
  };
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], width_of(row[c]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c)
      text += printable(row[c]) + std::string(widths[c] + 2 - width_of(row[c]), ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string amount_in(Dimension dimension, double value) {
  switch (dimension) {
    case Dimension::throughput:
      return fmt::format("{:.3g} % unserved", 100 * value);
    case Dimension::communication:
      return readable_bytes(value) + "/s";
    case Dimension::processing_latency:
    case Dimension::network_latency:
      return readable_seconds(value);
    case Dimension::cpu:
      return fmt::format("{:g} node{}", value, value == 1 ? "" : "s");
    case Dimension::memory:
      return readable_bytes(value);
    case Dimension::migration:
      return fmt::format("{:g} replicas", value);
    case Dimension::money:
      return fmt::format("{:.4g} an hour", value);
    case Dimension::energy:
      return fmt::format("{:.6g} W", value);
  }
  return {};
}

TextRows operator_rows(const PlanReport& report) {
  const Platform& platform = report.experiment.platform;
  TextRows rows{{"operator", "site", "engine", "replicas", "records/s", "load"}};
  for (const Preview::Op& op : report.preview.operators) {
    std::string name = op.application + "/" + op.id;
    for (const OperatorPart& part : parts_of(op.replicas, op.loads)) {
      rows.push_back({std::exchange(name, ""), platform.sites[part.site].name, platform.engines[part.engine].name,
                      std::to_string(part.replicas), fmt::format("{:.6g}", part.share * op.rate),
                      fmt::format("{:.6g}", part.load)});
    }
  }
  return rows;
}

TextRows cost_rows(const PlanReport& report) {
  const Preview& preview = report.preview;
  TextRows rows{{"dimension", "predicted", "weight", "cost"}};
  for (int d = 0; d < dimension_count; ++d) {
    const double weight = report.experiment.controller.objective.values[d];
    const double cost = weight * preview.costs.values[d] / preview.scales.values[d];
    rows.push_back({std::string(dimension_names[d]), amount_in(static_cast<Dimension>(d), preview.costs.values[d]),
                    weight > 0 ? fmt::format("{:g}", weight) : "", weight > 0 ? fmt::format("{:.4f}", cost) : ""});
  }
  rows.push_back({"total", "", "", fmt::format("{:.4f}", preview.cost)});
  return rows;
}

}  // namespace

std::string plan_to_text(const PlanReport& report) {
  const Placement& search = report.preview.placement;
  std::string text = aligned(operator_rows(report)) + "\n" + aligned(cost_rows(report));
  text += fmt::format("\n{} examined {} plan{} in {}; {}.\n", report.algorithm, search.examined,
                      search.examined == 1 ? "" : "s", readable_seconds(report.preview.timings.place_s),
                      search.proven ? "this is the best placement of these clusters" : "a better one may exist");
  if (search.cut_off) text += "The wall-clock cutoff stopped the search, so this plan may not repeat.\n";
  if (report.preview.overloaded)
    text += "No plan that fits was found, so this one overloads nodes (admission: best-effort).\n";
  return text;
}

}  // namespace mscsim
