#pragma once

#include <vector>

namespace mscsim {

struct Packing {
  std::vector<int> node_of;
  int nodes = 0;
};

/// Packs clusters onto few empty nodes. A load above the capacity gets a node of its own.
Packing pack(const std::vector<double>& loads, double capacity);

}  // namespace mscsim
