#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "placement/estimator.hpp"
#include "placement/learned/gaussian_process.hpp"

namespace mscsim {

/// What the learned model knows an operating point by: function, site, engine, log₂ rate and log₂ parallelism.
/// Names are numbered as they come, so a model carries over to any experiment that uses the same ones.
class Features {
 public:
  std::vector<double> operator()(const std::string& function, const std::string& site, const std::string& engine,
                                 double rate, int parallelism);
  std::vector<double> operator()(const Platform& platform, const Operator& op, const OperatingPoint& point) {
    return (*this)(op.function, platform.sites[point.site].name, platform.engines[point.engine].name, point.rate,
                   point.parallelism);
  }

 private:
  std::map<std::string, int, std::less<>> numbers_;
};

/// The hyperparameters before any tuning: loads within a factor of about 1.6 of those declared, alike over rates and
/// parallelisms, less alike over functions, and least over sites and engines.
/// Two functions that are slow on a site, but not one, convince it that others will be.
Kernel untuned_load_kernel();

/// An operator's load as it was measured, over its load as it was declared.
struct LoadRatio {
  std::string function;
  std::string site;
  std::string engine;
  double rate = 0;
  int parallelism = 1;
  double ratio = 1;
};

/// A Gaussian process on the logarithm of that ratio, so that with no evidence it believes the declarations.
struct CostModel {
  Kernel kernel = untuned_load_kernel();
  std::vector<LoadRatio> measurements;
};

/// The most measurements that a model holds. It bounds the time of every prediction and update.
inline constexpr int largest_cost_model = 400;

std::string cost_model_to_json(const CostModel& model);
/// Throws InputError.
CostModel read_cost_model(const std::string& path);

/// The `gp` estimator. It goes on learning from `observe`, and gives the declared load where it is unsure.
std::unique_ptr<CostEstimator> make_learned_estimator(const Platform& platform, const CostModel& model);

}  // namespace mscsim
