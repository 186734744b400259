#include "control/adaptation.hpp"

namespace mscsim {

Registry<AdaptationFactory>& adaptation_policies() {
  static Registry<AdaptationFactory> registry(
      "adaptation policy",
      {{"none", "Never adapts", [](const ControllerSettings&) { return nullptr; }},
       {"workflow", "Re-plans an application that degrades, if its own gain beats the migration (SheerMP)",
        [](const ControllerSettings& settings) { return make_cost_aware_policy(settings, Interest::workflow); }},
       {"workload", "The same for everyone's gain; also consolidates, and returns idle nodes (SheerMP)",
        [](const ControllerSettings& settings) { return make_cost_aware_policy(settings, Interest::workload); }},
       {"periodic", "Baseline: re-plans every application at intervals, ignoring migration cost", make_periodic_policy},
       {"threshold", "Baseline: adds or removes a replica when utilisation leaves a band", make_threshold_policy},
       {"ds2", "Baseline: sets each parallelism from measured rates (Kalavri et al. 2018)", make_ds2_policy}});
  return registry;
}

}  // namespace mscsim
