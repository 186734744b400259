#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/event.hpp"
#include "model/graph.hpp"
#include "model/platform.hpp"
#include "model/settings.hpp"

namespace mscsim {

enum class Fidelity : std::uint8_t { fluid, records };

/// How the simulated world departs from what is declared. The controller and its estimators never see it.
struct Truth {
  /// Divides the load of the operators that match; every rule that matches applies.
  struct Efficiency {
    int site = none;
    int engine = none;
    std::string function;  ///< Empty for any.
    double factor = 1;
  };
  std::vector<Efficiency> efficiencies;
  double coordination = 0;  ///< Share of extra work for each replica of an operator beyond the first.
  double noise = 0;         ///< Relative standard deviation of every measurement.

  /// What multiplies the declared load of a replica.
  [[nodiscard]] double load_factor(const std::string& function, int site, int engine, int replicas) const {
    double factor = 1 + coordination * (replicas - 1);
    for (const Efficiency& rule : efficiencies) {
      const bool here = (rule.site == none || rule.site == site) && (rule.engine == none || rule.engine == engine);
      if (here && (rule.function.empty() || rule.function == function)) factor /= rule.factor;
    }
    return factor;
  }
};

struct RecordsSettings {
  int queue = 32;  ///< Records that may wait for a replica.
  int batch = 1;   ///< Records that travel and are served as one.
};

struct OutputSettings {
  bool nodes = false;      ///< Write a time series for each node.
  bool operators = false;  ///< Write a time series for each operator.
};

/// Everything that one simulation depends on. Arrival processes, generated graphs and random failures have been
/// drawn from the seed already, into plain applications and events.
struct Experiment {
  std::string name;
  std::uint64_t seed = 1;
  double duration = 0;
  double warmup = 0;
  Fidelity fidelity = Fidelity::fluid;
  Platform platform;
  std::vector<Application> applications;
  ControllerSettings controller;
  std::vector<Event> events;  ///< Those at the same time happen in this order.
  Truth truth;
  RecordsSettings records;
  OutputSettings output;
  std::vector<std::string> inputs;    ///< Every file that was read to make it.
  std::vector<std::string> warnings;  ///< What the reader wants the user to know.
};

}  // namespace mscsim
