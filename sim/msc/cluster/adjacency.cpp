#include "msc/cluster/adjacency.hpp"

#include <numeric>

namespace mscsim {

Adjacency::Adjacency(int vertices, const std::vector<LoadGraph::Edge>& edges, Direction direction)
    : starts_(vertices + 1) {
  const bool both = direction == Direction::both;
  for (const auto& edge : edges) {
    ++starts_[edge.from + 1];
    if (both) ++starts_[edge.to + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  neighbours_.resize(starts_.back());
  std::vector<int> slots = starts_;
  for (const auto& edge : edges) {
    neighbours_[slots[edge.from]++] = {edge.to, edge.weight};
    if (both) neighbours_[slots[edge.to]++] = {edge.from, edge.weight};
  }

  // Compacts in place. `slots` now gives where each neighbour was last written.
  slots.assign(vertices, none);
  int written = 0;
  for (int vertex = 0; vertex < vertices; ++vertex) {
    const int first = written;
    for (const Neighbour next : (*this)[vertex]) {
      if (next.vertex == vertex) continue;
      if (slots[next.vertex] >= first) {
        neighbours_[slots[next.vertex]].weight += next.weight;
      } else {
        slots[next.vertex] = written;
        neighbours_[written++] = next;
      }
    }
    starts_[vertex] = first;
  }
  starts_.back() = written;
  neighbours_.resize(written);
}

Levels levels_of(int vertices, const Adjacency& children) {
  Levels levels{std::vector<int>(vertices, 0), {}};
  auto& [level_of, order] = levels;
  order.reserve(vertices);
  for (int vertex = 0; vertex < vertices; ++vertex) {
    for (const Neighbour& child : children[vertex]) level_of[child.vertex] = none;
  }
  for (int vertex = 0; vertex < vertices; ++vertex) {
    if (level_of[vertex] == 0) order.push_back(vertex);
  }
  for (int next = 0, unreached = 0; next < vertices; ++next) {
    if (next == count_of(order)) {
      while (level_of[unreached] != none) ++unreached;
      level_of[unreached] = 0;
      order.push_back(unreached);
    }
    for (const Neighbour& child : children[order[next]]) {
      if (level_of[child.vertex] != none) continue;
      level_of[child.vertex] = level_of[order[next]] + 1;
      order.push_back(child.vertex);
    }
  }
  return levels;
}

}  // namespace mscsim
