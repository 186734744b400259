#pragma once

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "model/experiment.hpp"

namespace mscsim {

/// The ids of every node that a run can have, site after site and pool after pool, and the kind of each. A site has the
/// largest size that an event gives it; the nodes that this adds belong to its last pool.
class NodeLayout {
 public:
  explicit NodeLayout(const Experiment& experiment);

  [[nodiscard]] int total() const { return first_.back(); }
  [[nodiscard]] int sites() const { return count_of(site_names_); }
  [[nodiscard]] int size(int site) const { return first_[site + 1] - first_[site]; }
  [[nodiscard]] NodeId node(int site, int index) const { return NodeId{first_[site] + index}; }
  [[nodiscard]] int site_of(NodeId node) const { return site_of_pool_[pool_of_[node]]; }
  [[nodiscard]] int index_of(NodeId node) const { return number(node) - first_[site_of(node)]; }
  /// "SITE/INDEX".
  [[nodiscard]] std::string name(NodeId node) const {
    return site_names_[site_of(node)] + "/" + std::to_string(index_of(node));
  }

  /// The pools of all sites, which the next three number.
  [[nodiscard]] const std::vector<Pool>& pools() const { return pools_; }
  [[nodiscard]] int pool_of(NodeId node) const { return pool_of_[node]; }
  [[nodiscard]] auto pools_at(int site) const { return std::views::iota(first_pool_[site], first_pool_[site + 1]); }
  [[nodiscard]] int site_of_pool(int pool) const { return site_of_pool_[pool]; }
  /// "SITE/POOL", or the site's name if it has only its own kind of node.
  [[nodiscard]] std::string pool_name(int pool) const {
    return site_names_[site_of_pool_[pool]] + (pools_[pool].name.empty() ? "" : "/") + pools_[pool].name;
  }
  /// The pool that describes a node.
  [[nodiscard]] const Pool& kind(NodeId node) const { return pools_[pool_of_[node]]; }

 private:
  std::vector<int> first_{0};
  std::vector<int> first_pool_{0};
  std::vector<std::string> site_names_;
  std::vector<Pool> pools_;
  std::vector<int> site_of_pool_;
  Table<NodeId, int> pool_of_;
};

}  // namespace mscsim
