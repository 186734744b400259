#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "io/results/result_file.hpp"
#include "model/node_layout.hpp"
#include "model/result_sink.hpp"

namespace mscsim {

/// Streams time series, decisions, deployments and predictions to their files. Throws if the disk is full.
class ResultWriter : public ResultSink {
 public:
  ResultWriter(const Experiment& experiment, const ResultFolder& folder);
  /// Keeps the files in memory instead, for `text_of`.
  explicit ResultWriter(const Experiment& experiment);

  /// What a writer without a folder has written to the file of that name.
  [[nodiscard]] std::string_view text_of(std::string_view name) const;

  [[nodiscard]] bool wants_details() const override { return true; }
  void sample(Series series, double time, std::string_view subject, std::string_view metric, double value) override;
  void log(const LogEntry& entry) override;
  void deployed(const OperatorRecord& record) override;
  void predicted(const Prediction& prediction) override;
  void close();

  /// Also gets each warning of the log.
  std::function<void(const std::string&)> on_warning;

 private:
  ResultWriter(const Experiment& experiment, const ResultFolder* folder);

  const Platform& platform_;
  NodeLayout layout_;
  std::array<std::unique_ptr<ResultFile>, 7> series_;
  ResultFile decisions_;
  ResultFile deployments_;
  ResultFile predictions_;
};

/// Writes experiment.yaml, and beside it the XML platform and the cost model that it refers to.
void write_resolved_experiment(const Experiment& experiment, const ResultFolder& folder);

}  // namespace mscsim
