#include "io/results/summary_fields.hpp"

#include <algorithm>

#include "io/results/explanations.hpp"

namespace mscsim {
namespace {

FieldValue or_null(const std::optional<double>& value) { return value ? FieldValue(*value) : FieldValue(); }
FieldValue counted(std::int64_t count) { return static_cast<double>(count); }
double saved_share(double merged, double unmerged) { return unmerged > 0 ? 1 - merged / unmerged : 0; }

void write_limit(JsonWriter& json, const Limit& limit) {
  json.object("limit").text("operator", limit.operator_id).text("cause", name_of(limit.cause));
  json.text("detail", limit.detail).number("limited_s", limit.seconds).text("reason", limit_in_words(limit)).end();
}

void write_incidents(JsonWriter& json, const std::vector<Incident>& incidents) {
  json.list("incidents");
  for (const Incident& incident : incidents) {
    json.object(JsonWriter::item).text("kind", incident.kind).number("at_s", incident.at_s);
    json.number("downtime_s", incident.downtime_s).number("catch_up_s", incident.catch_up_s.value_or(NAN)).end();
  }
  json.end();
}

}  // namespace

Fields totals_fields(const Summary& summary) {
  AppTraffic sum;
  double sink_records = 0;
  double latency = 0;
  double measured = 0;
  double downtime = 0;
  double waited = 0;
  std::int64_t never_started = 0;
  std::int64_t incidents = 0;
  for (const AppSummary& app : summary.applications) {
    for (const auto field : {&AppTraffic::offered_records, &AppTraffic::admitted_records, &AppTraffic::backlog_records,
                             &AppTraffic::lost_records, &AppTraffic::sla_violation_s}) {
      sum.*field += app.traffic.*field;
    }
    for (const double records : app.traffic.sinks) {
      sink_records += records;
      measured += app.traffic.latency_mean_s ? records : 0;
      latency += records * app.traffic.latency_mean_s.value_or(0);
    }
    sum.latency_p99_s = std::max(sum.latency_p99_s, app.traffic.latency_p99_s);
    downtime += app.downtime_s;
    waited += app.waited_s;
    incidents += count_of(app.incidents);
    never_started += app.status == AppStatus::never_started ? 1 : 0;
  }
  const Totals& totals = summary.totals;
  return {{"work", totals.work},
          {"work_unmerged", totals.work_unmerged},
          {"network_bytes", totals.network_bytes},
          {"wan_bytes", totals.wan_bytes},
          {"link_bytes", totals.link_bytes},
          {"node_seconds", totals.node_seconds},
          {"nodes_peak", counted(totals.nodes_peak)},
          {"nodes_final", counted(totals.nodes_final)},
          {"operators_peak", counted(totals.operators_peak)},
          {"replicas_peak", counted(totals.replicas_peak)},
          {"migrations", counted(totals.migrations)},
          {"migration_bytes", totals.migration_bytes},
          {"checkpoint_bytes", totals.checkpoint_bytes},
          {"reclustering_moves", counted(totals.reclustering_moves)},
          {"restarts", counted(totals.restarts)},
          {"preemptions", counted(totals.preemptions)},
          {"adaptations", counted(totals.adaptations)},
          {"adaptations_declined", counted(totals.adaptations_declined)},
          {"money", totals.money},
          {"node_money", totals.node_money},
          {"egress_money", totals.egress_money},
          {"energy_j", totals.energy_j},
          {"solver_fallbacks", counted(totals.solver_fallbacks)},
          {"applications", counted(count_of(summary.applications))},
          {"never_started", counted(never_started)},
          {"offered_records", sum.offered_records},
          {"admitted_records", sum.admitted_records},
          {"backlog_records", sum.backlog_records},
          {"lost_records", sum.lost_records},
          {"sink_records", sink_records},
          {"downtime_s", downtime},
          {"sla_violation_s", sum.sla_violation_s},
          {"waited_s", waited},
          {"latency_mean_s", measured > 0 ? FieldValue(latency / measured) : FieldValue()},
          {"latency_p99_max_s", or_null(sum.latency_p99_s)},
          {"served_share", served_share(summary)},
          {"served_input", std::ranges::all_of(summary.applications, &AppSummary::served_input)},
          {"incidents", counted(incidents)}};
}

Fields plan_fields(const PlanSummary& plan) {
  return {{"clusters", counted(plan.clusters)},
          {"cost", plan.cost},
          {"load", plan.load},
          {"load_unmerged", plan.load_unmerged},
          {"load_saved", saved_share(plan.load, plan.load_unmerged)},
          {"traffic", plan.traffic},
          {"traffic_unmerged", plan.traffic_unmerged},
          {"traffic_saved", saved_share(plan.traffic, plan.traffic_unmerged)}};
}

Fields application_fields(const AppSummary& app) {
  const AppTraffic& traffic = app.traffic;
  Fields fields{{"status", std::string(name_of(app.status))},
                {"waited_s", app.waited_s},
                {"offered_records", traffic.offered_records},
                {"admitted_records", traffic.admitted_records},
                {"backlog_records", traffic.backlog_records},
                {"lost_records", traffic.lost_records},
                {"backlog_peak_records", traffic.backlog_peak_records},
                {"buffered_records", traffic.buffered_records},
                {"oldest_waiting_s", traffic.oldest_waiting_s},
                {"latency_mean_s", or_null(traffic.latency_mean_s)},
                {"latency_p50_s", or_null(traffic.latency_p50_s)},
                {"latency_p99_s", or_null(traffic.latency_p99_s)},
                {"latency_nominal", app.latency_nominal},
                {"downtime_s", app.downtime_s},
                {"checkpoints", counted(app.checkpoints)},
                {"checkpoint_mean_s", or_null(app.checkpoint_mean_s)},
                {"has_sla", app.has_sla},
                {"sla_violation_s", traffic.sla_violation_s},
                {"work", traffic.work},
                {"served_share", app.served_share()},
                {"served_input", app.served_input()},
                {"busiest", app.busiest.empty() ? FieldValue() : FieldValue(app.busiest)},
                {"busiest_share", app.busiest_share}};
  if (app.status == AppStatus::never_started) fields.emplace(fields.begin() + 1, "obstacle", app.obstacle);
  return fields;
}

Fields operator_fields(const OperatorSummary& op) {
  return {{"parallelism", counted(op.parallelism)},
          {"input_records", op.input_records},
          {"work", op.work},
          {"busy_share", op.busy_share}};
}

Fields accuracy_fields(const Accuracy& accuracy) {
  return {{"samples", counted(accuracy.samples)},
          {"l1_median", accuracy.l1_median},
          {"l1_mean", accuracy.l1_mean},
          {"r2", or_null(accuracy.r2)}};
}

JsonWriter& write_fields(JsonWriter& json, const Fields& fields) {
  for (const auto& [name, value] : fields) {
    if (const auto* words = std::get_if<std::string>(&value)) {
      json.text(name, *words);
    } else if (const auto* flag = std::get_if<bool>(&value)) {
      json.flag(name, *flag);
    } else if (const auto* figure = std::get_if<double>(&value)) {
      json.number(name, *figure);
    } else {
      json.json(name, "null");
    }
  }
  return json;
}

void write_summary(const Experiment& experiment, const Summary& summary,
                   const std::function<void(std::string_view)>& write) {
  JsonWriter json(JsonWriter::Layout::indented);
  json.number("version", results_version).text("name", experiment.name).json("seed", std::to_string(experiment.seed));
  json.text("fidelity", experiment.fidelity == Fidelity::fluid ? "fluid" : "records");
  json.number("duration_s", summary.time_s)
      .number("warmup_s", experiment.warmup)
      .flag("repeatable", summary.repeatable);
  write_fields(json.object("totals"), totals_fields(summary)).end();
  write_fields(json.object("plan"), plan_fields(summary.plan)).end();
  json.list("bottlenecks");
  for (const Bottleneck& bottleneck : summary.bottlenecks) {
    json.object(JsonWriter::item).text("kind", bottleneck.kind).text("name", bottleneck.name);
    json.number("saturated_s", bottleneck.saturated_s).end();
  }
  json.end().object("accuracy");
  for (const Accuracy& accuracy : summary.accuracy)
    write_fields(json.object(dimension_names[static_cast<int>(accuracy.dimension)]), accuracy_fields(accuracy)).end();
  json.end().object("applications");
  for (const AppSummary& app : summary.applications) {
    write_fields(json.object(app.name), application_fields(app)).object("sinks");
    for (int sink = 0; sink < count_of(app.sink_ids); ++sink) json.number(app.sink_ids[sink], app.traffic.sinks[sink]);
    json.end();
    if (app.limit) write_limit(json, *app.limit);
    if (!app.incidents.empty()) write_incidents(json, app.incidents);
    if (!app.operators.empty()) {
      json.object("operators");
      for (const OperatorSummary& op : app.operators) write_fields(json.object(op.id), operator_fields(op)).end();
      json.end();
    }
    write(json.end().take());
  }
  write(json.finish() + "\n");
}

std::string summary_to_json(const Experiment& experiment, const Summary& summary) {
  std::string text;
  write_summary(experiment, summary, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace mscsim
