#include "model/node_layout.hpp"

namespace mscsim {

NodeLayout::NodeLayout(const Experiment& experiment) {
  std::vector<int> sizes;
  for (const Site& site : experiment.platform.sites) {
    sizes.push_back(site.nodes);
    site_names_.push_back(site.name);
  }
  for (const Event& event : experiment.events) {
    const auto* resize = std::get_if<event::Resize>(&event.action);
    if (resize == nullptr || resize->nodes <= sizes[resize->site]) continue;
    if (!experiment.platform.xml_file.empty()) {
      throw InputError(event.where, "site '" + site_names_[resize->site] + "' has only " +
                                        std::to_string(sizes[resize->site]) +
                                        " hosts in the platform file; add hosts there, or ask for fewer nodes");
    }
    sizes[resize->site] = resize->nodes;
  }
  for (const int size : sizes) first_.push_back(first_.back() + size);
}

}  // namespace mscsim
