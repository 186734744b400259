#include "io/results/result_writer.hpp"

#include <filesystem>

#include "io/experiment_writer.hpp"
#include "io/results/cells.hpp"
#include "io/text/json_writer.hpp"
#include "io/text/text_file.hpp"

namespace mscsim {
namespace {

void append_cell(std::string& line, std::string_view text) {
  line += ',';
  append_csv_text(line, text);
}

void append_cell(std::string& line, double value) {
  line += ',';
  append_number(line, value);
}

}  // namespace

ResultWriter::ResultWriter(const Experiment& experiment, const ResultFolder& folder)
    : ResultWriter(experiment, &folder) {}

ResultWriter::ResultWriter(const Experiment& experiment) : ResultWriter(experiment, nullptr) {}

ResultWriter::ResultWriter(const Experiment& experiment, const ResultFolder* folder)
    : platform_(experiment.platform),
      layout_(experiment),
      decisions_(folder, "decisions.csv",
                 "time_s,kind,application,operator,trigger,detail,cost_current,cost_new,cost_migration,"
                 "estimated_pause_s,pause_s,estimated_bytes,bytes\n"),
      deployments_(folder, "deployment.jsonl"),
      predictions_(folder, "accuracy.csv", "time_s,application,dimension,predicted,actual\n") {
  const auto open = [&](Series series, const std::string& subject) {
    series_[static_cast<int>(series)] =
        std::make_unique<ResultFile>(folder, subject + "s.csv", "time_s," + subject + ",metric,value\n");
  };
  open(Series::application, "application");
  open(Series::site, "site");
  open(Series::link, "link");
  const auto& sites = platform_.sites;
  if (std::ranges::any_of(sites, [](const Site& site) { return !site.pools.empty(); })) open(Series::pool, "pool");
  if (std::ranges::any_of(sites, [](const Site& site) { return !site.tier.empty(); })) open(Series::tier, "tier");
  if (experiment.output.nodes) open(Series::node, "node");
  if (experiment.output.operators) open(Series::op, "operator");
}

void ResultWriter::sample(Series series, double time, std::string_view subject, std::string_view metric, double value) {
  ResultFile* file = series_[static_cast<int>(series)].get();
  if (file == nullptr) return;
  append_number(file->line(), time);
  append_cell(file->line(), subject);
  file->line().append(1, ',').append(metric);
  append_cell(file->line(), value);
  file->end_line();
}

void ResultWriter::log(const LogEntry& entry) {
  std::string& line = decisions_.line();
  append_number(line, entry.time);
  for (const std::string* text : {&entry.kind, &entry.application, &entry.op, &entry.trigger, &entry.detail}) {
    append_cell(line, *text);
  }
  for (const auto& value : {entry.cost_current, entry.cost_new, entry.cost_migration, entry.estimated_pause_s,
                            entry.pause_s, entry.estimated_bytes, entry.bytes}) {
    line += ',';
    if (value) append_number(line, *value);
  }
  decisions_.end_line();
  if (entry.kind == "warning" && on_warning) on_warning(entry.detail);
}

void ResultWriter::deployed(const OperatorRecord& record) {
  JsonWriter json;
  json.number("time_s", record.time).number("id", number(record.id));
  json.text("name", record.name).text("function", record.function).list("inputs");
  for (const OperatorId input : record.inputs) json.number(JsonWriter::item, number(input));
  json.end().texts("applications", record.applications);
  json.number("load", record.load).number("output_bytes", record.output_bytes).list("replicas");
  for (const Replica& replica : *record.replicas) {
    json.object(JsonWriter::item).number("share", replica.share).text("site", platform_.sites[replica.site].name);
    json.text("engine", platform_.engines[replica.engine].name).text("node", layout_.name(replica.node));
    if (const std::string& pool = layout_.kind(replica.node).name; !pool.empty()) json.text("pool", pool);
    json.number("cluster", replica.cluster).end();
  }
  deployments_.line() += json.finish();
  deployments_.end_line();
}

void ResultWriter::predicted(const Prediction& prediction) {
  std::string& line = predictions_.line();
  append_number(line, prediction.time);
  append_cell(line, prediction.application);
  append_cell(line, dimension_names[static_cast<int>(prediction.dimension)]);
  append_cell(line, prediction.predicted);
  append_cell(line, prediction.actual);
  predictions_.end_line();
}

std::string_view ResultWriter::text_of(std::string_view name) const {
  for (const auto& file : series_) {
    if (file && file->path() == name) return file->pending();
  }
  for (const ResultFile* file : {&decisions_, &deployments_, &predictions_}) {
    if (file->path() == name) return file->pending();
  }
  return {};
}

void ResultWriter::close() {
  for (const auto& file : series_) {
    if (file) file->close();
  }
  for (ResultFile* file : {&decisions_, &deployments_, &predictions_}) file->close();
}

void write_resolved_experiment(const Experiment& experiment, const ResultFolder& folder) {
  Experiment resolved = experiment;
  const auto bring_along = [&](std::string& path, const std::string& name) {
    if (path.empty()) return;
    std::filesystem::copy_file(path, folder.file(name));
    std::filesystem::permissions(folder.file(name), std::filesystem::perms::owner_write,
                                 std::filesystem::perm_options::add);
    path = name;
  };
  bring_along(resolved.platform.xml_file, "platform.xml");
  bring_along(resolved.controller.model, "model.json");
  write_text_file(folder.file("experiment.yaml"), experiment_to_yaml(resolved));
}

}  // namespace mscsim
