#pragma once

#include <string>
#include <vector>

#include "model/deployment.hpp"
#include "model/experiment.hpp"
#include "model/summary.hpp"
#include "placement/problem.hpp"

namespace mscsim {

class Books;

/// Where the operators of some applications would run.
struct Preview {
  struct Op {
    std::string application;
    std::string id;
    OperatorId merged{};  ///< The same for operators that are shared.
    std::vector<OperatorId> inputs;
    double rate = 0;
    double load = 0;
    double output_bytes = 0;  ///< A second.
    Replicas replicas;
    std::vector<double> input_bytes;  ///< A second, from each of `inputs`.
    std::vector<double> loads;        ///< Of each of `replicas`, which differ by site and engine.
  };
  std::vector<Op> operators;  ///< Application after application, in file order. Empty if there is no plan.
  std::string obstacle;       ///< If there is none: the constraint that binds.
  Placement placement;        ///< The search's own account: costs, plans examined, whether it is proven.
  ByDimension costs;          ///< Before scaling, once packed onto nodes.
  ByDimension scales;
  double cost = 0;  ///< Weighted.
  bool overloaded = false;
  Timings timings;
  std::vector<std::string> warnings;
};

/// Plans all of an experiment's applications together on the empty platform, each at its rates when it is submitted.
Preview preview_experiment(const Experiment& experiment);

/// Adds applications to the books, which may hold running ones, plans them together at their rates at `now` or at their
/// submission if that is later, and takes them out again. An empty `algorithm` stands for the controller's.
Preview preview_applications(Books& books, const std::vector<Application>& applications, AppId first_id, double now,
                             const std::string& algorithm);

}  // namespace mscsim
