#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "msc/clustering.hpp"

namespace mscsim {

struct Neighbour {
  int vertex;
  double weight;
};

/// The neighbours of every vertex in one flat array, with parallel edges summed and loops dropped.
class Adjacency {
 public:
  enum class Direction : std::uint8_t { forward, both };

  Adjacency() = default;
  Adjacency(int vertices, const std::vector<LoadGraph::Edge>& edges, Direction direction);

  std::span<const Neighbour> operator[](int vertex) const {
    return {neighbours_.data() + starts_[vertex], neighbours_.data() + starts_[vertex + 1]};
  }
  /// The length of all lists together.
  [[nodiscard]] int entries() const { return count_of(neighbours_); }

 private:
  std::vector<int> starts_;
  std::vector<Neighbour> neighbours_;
};

/// The paper's levels: each vertex's shortest distance from a source.
struct Levels {
  std::vector<int> level_of;
  std::vector<int> order;  ///< Every vertex after one of its parents on the level above.
};

/// A cycle that no source reaches starts at its first vertex.
Levels levels_of(int vertices, const Adjacency& children);

}  // namespace mscsim
