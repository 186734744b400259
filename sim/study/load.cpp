#include "study/load.hpp"

#include "control/adaptation.hpp"
#include "runtime/xml_platform.hpp"

namespace mscsim {

ReadContext read_context() {
  return {clustering_algorithms().names(), placement_algorithms().names(), cost_estimators().names(),
          adaptation_policies().names(), describe_xml_platform};
}

Experiment load_experiment(const std::string& path, const Overrides& overrides) {
  return read_experiment(path, overrides, read_context());
}

}  // namespace mscsim
