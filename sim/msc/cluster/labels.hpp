#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "model/disjoint_sets.hpp"
#include "model/numeric.hpp"
#include "msc/clustering.hpp"

namespace mscsim {

/// A cluster for each vertex. Labels are below the number of vertices, but need not be consecutive.
using Labels = std::vector<int>;

constexpr bool pins_agree(int a, int b) { return a == none || b == none || a == b; }
/// The pin of two things together, whose pins agree.
constexpr int joint_pin(int a, int b) { return a == none ? b : a; }

inline Labels singletons(int size) {
  Labels labels(size);
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

/// Numbers the clusters from 0, in order of their first vertex.
inline Partition numbered(Labels labels) {
  std::vector<int> number_of(labels.size(), none);
  int clusters = 0;
  for (int& label : labels) {
    if (number_of[label] == none) number_of[label] = clusters++;
    label = number_of[label];
  }
  return {std::move(labels), clusters};
}

inline Partition numbered(DisjointSets sets) {
  auto [cluster_of, clusters] = std::move(sets).numbered();
  return {std::move(cluster_of), clusters};
}

/// A vertex for each cluster, with its load and pin, and no edges.
inline LoadGraph cluster_vertices(const std::vector<double>& loads, const std::vector<int>& pins,
                                  const Partition& partition) {
  LoadGraph clusters{std::vector<double>(partition.clusters), std::vector<int>(partition.clusters, none), {}};
  for (int vertex = 0; vertex < count_of(loads); ++vertex) {
    const int cluster = partition.cluster_of[vertex];
    clusters.loads[cluster] += loads[vertex];
    clusters.pins[cluster] = joint_pin(clusters.pins[cluster], pins[vertex]);
  }
  return clusters;
}

/// The label of each group of `groups`, whose members all have the same.
inline Labels contracted_labels(const Labels& labels, const Partition& groups) {
  Labels coarse(groups.clusters);
  for (int vertex = 0; vertex < count_of(labels); ++vertex) coarse[groups.cluster_of[vertex]] = labels[vertex];
  return coarse;
}

/// Gives each vertex the label of its group.
inline Labels expanded_labels(const Labels& coarse, const Partition& groups) {
  Labels labels = groups.cluster_of;
  for (int& label : labels) label = coarse[label];
  return labels;
}

/// Disjoint sets of vertices that know their load and pin.
class Groups {
 public:
  Groups(const std::vector<double>& loads, const std::vector<int>& pins) : items_(loads.size()) {
    for (int vertex = 0; vertex < count_of(loads); ++vertex) items_[vertex] = {loads[vertex], pins[vertex], vertex};
  }

  int find(int vertex) {
    while (items_[vertex].parent != vertex) vertex = items_[vertex].parent = items_[items_[vertex].parent].parent;
    return vertex;
  }

  /// These take groups, as `find` returns them.
  [[nodiscard]] double load(int group) const { return items_[group].load; }
  [[nodiscard]] int pin(int group) const { return items_[group].pin; }
  [[nodiscard]] bool can_join(int a, int b, double capacity) const {
    return fits(load(a) + load(b), capacity) && pins_agree(pin(a), pin(b));
  }
  /// The joint group is called `kept`.
  void join(int kept, int absorbed) {
    items_[absorbed].parent = kept;
    items_[kept].load += load(absorbed);
    items_[kept].pin = joint_pin(pin(kept), pin(absorbed));
  }

  /// Joins the groups of two vertices if they fit together, and says whether the two are now in one group.
  bool unite(int a, int b, double capacity) {
    a = find(a);
    b = find(b);
    if (a == b) return true;
    if (!can_join(a, b, capacity)) return false;
    join(a, b);
    return true;
  }

  Labels labels() {
    Labels labels(items_.size());
    for (int vertex = 0; vertex < count_of(labels); ++vertex) labels[vertex] = find(vertex);
    return labels;
  }

 private:
  struct Item {
    double load;
    int pin;
    int parent;
  };
  std::vector<Item> items_;
};

}  // namespace mscsim
