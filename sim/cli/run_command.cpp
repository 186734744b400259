#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "cli/command.hpp"
#include "cli/experiment_flags.hpp"
#include "cli/run_summary.hpp"
#include "cli/terminal.hpp"
#include "study/run.hpp"

namespace mscsim {
namespace {

constexpr int warnings_shown = 10;

struct RunArguments {
  std::string experiment;
  std::string out;
  std::vector<std::string> settings;
  std::optional<std::int64_t> seed;
  std::string paths_from;
};

volatile std::sig_atomic_t run_interrupted = 0;

/// The first signal gives the run two seconds to clear up; a second ends it at once. The next run removes what is left.
void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = [](int) {
    run_interrupted = 1;
    alarm(2);
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
}

int run_one(const RunArguments& arguments) {
  Experiment experiment = load_and_warn(arguments.experiment, arguments.settings, arguments.seed, arguments.paths_from);
  ProgressLine progress("simulating");
  int warnings = 0;
  RunObserver observer;
  observer.on_warning = [&](const std::string& warning) {
    progress.clear();
    if (++warnings <= warnings_shown) print_warning(warning);
  };
  observer.on_progress = [&](double share) {
    if (run_interrupted != 0) throw std::runtime_error("interrupted; no results were written");
    progress.show(share);
  };
  catch_interruptions();
  const RunOutcome outcome = run_into_folder_releasing_graphs(experiment, arguments.out, observer);
  progress.clear();
  if (warnings > warnings_shown)
    print_note(fmt::format("warning: {} more are in decisions.csv\n", warnings - warnings_shown));
  if (!outcome.earlier_results.empty())
    print_note(fmt::format("The earlier results are now in {}\n", outcome.earlier_results));
  fmt::print("{}\nResults are in {}\n", describe_run(experiment, outcome.summary), arguments.out);
  return 0;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {"run",
          "Simulate one experiment",
          {{"EXPERIMENT", "A YAML or JSON file", &arguments->experiment, true},
           {"--out", "The folder for the results", &arguments->out, true},
           {"--set", "Change a key, as in controller.clustering=toc; may be repeated", &arguments->settings},
           {"--seed", "Replace the experiment's seed", &arguments->seed},
           {"--paths-from", paths_from_help, &arguments->paths_from}},
          [arguments] { return run_one(*arguments); },
          true};
}

}  // namespace mscsim
