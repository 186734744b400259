#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "model/ids.hpp"

namespace mscsim {

/// Union-find in which a set is named after its first item.
class DisjointSets {
 public:
  explicit DisjointSets(int size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  int find(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  /// Says whether the two were apart.
  bool unite(int a, int b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

  /// The sets, numbered from 0 in order of their first item.
  struct Numbering {
    std::vector<int> set_of;
    int sets = 0;
  };
  Numbering numbered() && {
    int sets = 0;
    for (int item = 0; item < count_of(parents_); ++item) {
      parents_[item] = parents_[item] == item ? sets++ : parents_[parents_[item]];
    }
    return {std::move(parents_), sets};
  }

 private:
  std::vector<int> parents_;  ///< Never after the item itself.
};

}  // namespace mscsim
