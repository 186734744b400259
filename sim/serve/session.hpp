#pragma once

#include "io/experiment_reader.hpp"
#include "runtime/simulation.hpp"
#include "serve/message.hpp"
#include "serve/recorder.hpp"

namespace mscsim {

/// A simulation that is steered from outside, and remembers how. It uses up its process's one simulation.
class Session {
 public:
  explicit Session(Experiment experiment);

  /// Brings a new session to where the journal ends.
  void replay(const Journal& journal);

  /// Reads an event for the present instant. It may name no file. Throws InputError.
  [[nodiscard]] Event read_event(const std::string& text) const;
  [[nodiscard]] Application read_application(const std::string& text) const;
  void apply(const Event& event);
  /// Time stops at the experiment's duration.
  void advance_to(double time);

  /// What has changed since the last call. It is absent if nothing has been tried.
  std::optional<Journal> take_progress();

  /// The plan that the application would get now, as `mscsim place --json` prints it. It leaves no trace.
  std::string preview(Application application, const std::string& algorithm);
  /// What the result files have gained since `cursor`, which is empty or comes from an earlier answer.
  std::string history(const std::string& cursor);
  /// The experiment that does what this session has done.
  [[nodiscard]] std::string exported() const;

  [[nodiscard]] double now() const { return simulation_.now(); }
  /// With the events that were applied.
  [[nodiscard]] const Experiment& experiment() const { return script_; }
  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  [[nodiscard]] const Graph& graph_of(const std::string& application) const { return *graphs_.at(application); }
  Recorder& recorder() { return recorder_; }

 private:
  Journal& progress();
  void note_graph(const Event& event);

  const Experiment declared_;
  Experiment script_;
  ReadContext context_;
  Recorder recorder_;
  Simulation simulation_;
  Recorder::ByName<std::shared_ptr<const Graph>> graphs_;
  std::string id_;  ///< Tells this session's cursors from those of the ones that it replaced.
  std::optional<Journal> progress_;
};

}  // namespace mscsim
