#pragma once

#include <vector>

namespace mscsim {

struct Packing {
  std::vector<int> node_of;
  int nodes = 0;
};

/// Packs clusters onto few empty nodes. A load above the capacity gets a node of its own.
Packing pack(const std::vector<double>& loads, double capacity);

/// The same where `pins` gives each cluster a site or `none`, and a node holds clusters of one site only.
Packing pack(const std::vector<double>& loads, const std::vector<int>& pins, double capacity);

}  // namespace mscsim
