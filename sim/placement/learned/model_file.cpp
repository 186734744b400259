#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "placement/learned/cost_model.hpp"

namespace mscsim {
namespace {

using ModelJson = nlohmann::ordered_json;

constexpr const char* format_name = "mscsim-cost-model";
constexpr int format_version = 1;
constexpr std::array input_names{"function", "site", "engine", "rate", "parallelism"};

double positive(const ModelJson& object, const char* key) {
  const double value = object.at(key).get<double>();
  if (value < 1e-100 || value > 1e100) {
    throw std::domain_error(fmt::format("'{}' is {:g}, but must be between 1e-100 and 1e100", key, value));
  }
  return value;
}

CostModel model_from(const ModelJson& json) {
  CostModel model;
  const ModelJson& kernel = json.at("kernel");
  model.kernel.signal = positive(kernel, "signal");
  model.kernel.noise = positive(kernel, "noise");
  if (model.kernel.noise < 1e-9 * model.kernel.signal) throw std::domain_error("'noise' is too small beside 'signal'");
  for (int d = 0; d < count_of(input_names); ++d) {
    model.kernel.inputs[d].length = positive(kernel.at("lengths"), input_names[d]);
  }
  for (const ModelJson& m : json.at("measurements")) {
    const double parallelism = positive(m, "parallelism");
    if (parallelism != std::floor(parallelism) || parallelism > 1e9) {
      throw std::domain_error("'parallelism' must be whole");
    }
    model.measurements.push_back({m.at("function"), m.at("site"), m.at("engine"), positive(m, "rate"),
                                  static_cast<int>(parallelism), positive(m, "ratio")});
  }
  if (count_of(model.measurements) > largest_cost_model) {
    throw std::domain_error(fmt::format("it has over {} measurements", largest_cost_model));
  }
  return model;
}

}  // namespace

std::string cost_model_to_json(const CostModel& model) {
  ModelJson json{{"format", format_name}, {"version", format_version}};
  json["kernel"] = {{"type", "matern-5/2"}, {"signal", model.kernel.signal}, {"noise", model.kernel.noise}};
  for (int d = 0; d < count_of(input_names); ++d) {
    json["kernel"]["lengths"][input_names[d]] = model.kernel.inputs[d].length;
  }
  json["measurements"] = ModelJson::array();
  for (const LoadRatio& m : model.measurements) {
    json["measurements"].push_back({{"function", m.function},
                                    {"site", m.site},
                                    {"engine", m.engine},
                                    {"rate", m.rate},
                                    {"parallelism", m.parallelism},
                                    {"ratio", m.ratio}});
  }
  return json.dump(1, ' ', false, ModelJson::error_handler_t::replace) + "\n";
}

CostModel read_cost_model(const std::string& path) {
  const Location where = Location::in(path);
  std::ifstream file(path);
  if (!file) throw InputError(where, "cannot open this cost model; make one with 'mscsim profile'");
  try {
    const ModelJson json = ModelJson::parse(file);
    if (!json.is_object() || json.value("format", "") != format_name) throw std::domain_error("it is some other file");
    if (json.at("version") != format_version) {
      throw std::domain_error(fmt::format("it has version {}, and this mscsim reads version {}",
                                          json.at("version").dump(), format_version));
    }
    return model_from(json);
  } catch (const std::exception& error) {
    std::string_view cause = error.what();
    if (cause.starts_with("[json.")) cause.remove_prefix(cause.find(' ') + 1);
    throw InputError(where, fmt::format("not a usable cost model: {}; make one with 'mscsim profile'", cause));
  }
}

}  // namespace mscsim
