#include <fmt/core.h>

#include <map>

#include "cli/plan/views.hpp"
#include "cli/terminal.hpp"

namespace mscsim {
namespace {

/// Graphviz reads escapes and HTML entities even inside quotes.
std::string dot_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? "&amp;" : std::string(1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  }
  return escaped;
}

std::string vertex_name(OperatorId id, const OperatorPart& part) {
  return fmt::format("o{}_{}_{}", number(id), part.site, part.engine);
}

std::string edges_into(const Preview::Op& op, const Preview::Op& producer, double bytes) {
  std::string edges;
  for (const OperatorPart& from : parts_of(producer.replicas)) {
    for (const OperatorPart& to : parts_of(op.replicas)) {
      edges += fmt::format("  {} -> {}", vertex_name(producer.merged, from), vertex_name(op.merged, to));
      const char* style = from.engine != to.engine ? "dashed" : "solid";
      edges +=
          from.site == to.site
              ? fmt::format(" [style={}]\n", style)
              : fmt::format(" [style={}, color=\"#c0392b\", fontcolor=\"#c0392b\", penwidth=1.6, label=\" {} \"]\n",
                            style, readable_bytes(bytes * from.share * to.share) + "/s");
    }
  }
  return edges;
}

}  // namespace

std::string plan_to_dot(const PlanReport& report) {
  constexpr std::array fills{"#e8f0fa", "#fdf1e0", "#e9f5e6", "#f3eaf7", "#fbf8dc", "#e4f5f5"};
  const Platform& platform = report.experiment.platform;
  const auto& operators = report.preview.operators;
  const bool several = !operators.empty() && operators.front().application != operators.back().application;
  std::map<OperatorId, const Preview::Op*> merged;
  for (const Preview::Op& op : operators) merged.try_emplace(op.merged, &op);

  std::map<std::pair<int, int>, std::string> boxes;
  std::string edges;
  for (const auto& [id, op] : merged) {
    for (const OperatorPart& part : parts_of(op->replicas, op->loads)) {
      boxes[{part.site, part.engine}] +=
          fmt::format("    {} [label=\"{}{}\\nload {:.6g}\"]\n", vertex_name(id, part),
                      dot_escaped(several ? op->application + "/" + op->id : op->id),
                      part.replicas > 1 ? fmt::format(" ×{}", part.replicas) : "", part.load);
    }
    for (int i = 0; i < count_of(op->inputs); ++i)
      edges += edges_into(*op, *merged.at(op->inputs[i]), op->input_bytes[i]);
  }

  std::string dot = fmt::format(
      "digraph plan {{\n  graph [rankdir=LR, fontname=Helvetica, label=\"{}: cost {:.4g}. Red streams cross "
      "sites{}.\"]\n"
      "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, fontsize=11]\n"
      "  edge [color=gray45, fontname=Helvetica, fontsize=10]\n",
      dot_escaped(report.algorithm), report.preview.cost,
      platform.engines.size() > 1 ? "; dashed ones pass a broker" : "");
  for (const auto& [place, vertices] : boxes) {
    const auto [site, engine] = place;
    dot += fmt::format(
        "  subgraph cluster_{}_{} {{\n    graph [label=\"{}{}\", style=filled, color=gray70, fillcolor=\"{}\"]\n{}  "
        "}}\n",
        site, engine, dot_escaped(platform.sites[site].name),
        platform.engines.size() > 1 ? ": " + dot_escaped(platform.engines[engine].name) : "",
        fills[site % fills.size()], vertices);
  }
  return dot + edges + "}\n";
}

}  // namespace mscsim
