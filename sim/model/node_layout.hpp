#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/experiment.hpp"

namespace mscsim {

/// The ids of every node that a run can have: each site's pool, at the largest size that an event gives it.
class NodeLayout {
 public:
  explicit NodeLayout(const Experiment& experiment);

  [[nodiscard]] int total() const { return first_.back(); }
  [[nodiscard]] int size(int site) const { return first_[site + 1] - first_[site]; }
  [[nodiscard]] NodeId node(int site, int index) const { return NodeId{first_[site] + index}; }
  [[nodiscard]] int site_of(NodeId node) const {
    return static_cast<int>(std::upper_bound(first_.begin(), first_.end(), number(node)) - first_.begin()) - 1;
  }
  [[nodiscard]] int index_of(NodeId node) const { return number(node) - first_[site_of(node)]; }
  /// "SITE/INDEX".
  [[nodiscard]] std::string name(NodeId node) const {
    return site_names_[site_of(node)] + "/" + std::to_string(index_of(node));
  }

 private:
  std::vector<int> first_{0};
  std::vector<std::string> site_names_;
};

}  // namespace mscsim
