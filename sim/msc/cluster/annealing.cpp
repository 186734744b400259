#include "msc/cluster/annealing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "msc/cluster/fusion.hpp"

namespace mscsim {
namespace {

// Temperatures are in units of the weight of a cut edge nearby.
constexpr double first_temperature = 0.5;
constexpr double last_temperature = 0.12;
constexpr int sweeps_per_level = 3;
/// Coarsening stops at a level that would keep this share of the vertices.
constexpr double least_shrinking = 0.9;
// The last rounds, up to a third of them, cool quickly and squeeze out what overflows.
constexpr int most_quenching_rounds = 3;
constexpr double quench_cooling = 5;
constexpr double quench_tightening = 3;
// The price of overflowing starts at the weight cut per unit of load. Each round multiplies it by one of these.
constexpr double price_rise = 1.7;
constexpr double price_fall = 0.85;
constexpr double highest_markup = 1000;

/// A draw from the exponential distribution, from a table of its quantiles. Floats hide how libraries round `log`.
double exponential_from(std::uint64_t bits) {
  static const auto quantiles = [] {
    std::array<float, 1024> table{};
    for (int i = 0; i < count_of(table); ++i) table[i] = static_cast<float>(-std::log((i + 0.5) / table.size()));
    return table;
  }();
  return quantiles[bits % quantiles.size()];
}

/// For each vertex, the mean weight of the cut edges of its cluster and of the clusters next to that. Traffic differs
/// by orders of magnitude along a dataflow, so no one temperature suits all of it.
std::vector<double> local_cut_weights(const TrafficGraph& graph, const Labels& labels) {
  struct Sum {
    double weight = 0;
    double edges = 0;
  };
  std::vector<Sum> own(graph.size());
  for (const auto& [a, b, weight] : graph.edges) {
    if (labels[a] == labels[b]) continue;
    for (const int end : {labels[a], labels[b]}) own[end] = {own[end].weight + weight, own[end].edges + 1};
  }
  std::vector<Sum> near = own;
  for (const auto& [a, b, weight] : graph.edges) {
    if (labels[a] == labels[b]) continue;
    for (const auto& [here, there] : {std::pair(labels[a], labels[b]), std::pair(labels[b], labels[a])}) {
      near[here] = {near[here].weight + own[there].weight, near[here].edges + own[there].edges};
    }
  }
  std::vector<double> weights(graph.size());
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    weights[vertex] = near[labels[vertex]].weight / std::max(near[labels[vertex]].edges, 1.0);
  }
  return weights;
}

class Annealer {
 public:
  Annealer(const TrafficGraph& graph, const Labels& start, Random random)
      : graph_(graph),
        limit_(graph.capacity * (1 + load_tolerance)),
        random_(random),
        labels_(start),
        scales_(local_cut_weights(graph, start)),
        markups_(graph.size(), 1) {
    const auto is_cut = [&](const LoadGraph::Edge& edge) { return start[edge.from] != start[edge.to]; };
    const double load = std::max(std::accumulate(graph.loads.begin(), graph.loads.end(), 0.0), graph.capacity);
    cuts_per_load_ = static_cast<double>(std::ranges::count_if(graph.edges, is_cut)) / load;
  }

  /// `strictness` multiplies the price of overflowing.
  const Labels& round(double temperature, double strictness) {
    regroup(temperature, strictness);
    descend(graph_, labels_);
    return labels_;
  }

 private:
  struct Cluster {
    double load = 0;
    double price = 0;  ///< Of a unit of load above the capacity.
    double temperature = 0;
    int pin = none;  ///< Outlives its vertex until the round ends.
  };

  /// Splits clusters that fell apart, and sets each one's price and temperature from those of its members.
  void regroup(double temperature, double strictness) {
    auto [labels, count, bound] = graph_.components([&](int a, int b) { return labels_[a] == labels_[b]; });
    labels_ = std::move(labels);
    clusters_.assign(count, {});
    std::vector<int> members(count);
    for (int vertex = 0; vertex < graph_.size(); ++vertex) {
      Cluster& cluster = clusters_[labels_[vertex]];
      cluster.load += graph_.loads[vertex];
      cluster.pin = joint_pin(cluster.pin, graph_.pins[vertex]);
      cluster.price += markups_[vertex];
      cluster.temperature += scales_[vertex];
      ++members[labels_[vertex]];
    }
    std::vector<double> markups(count);
    for (int label = 0; label < count; ++label) {
      Cluster& cluster = clusters_[label];
      const double scale = cluster.temperature / members[label];
      const double change = cluster.load > limit_ ? price_rise : price_fall;
      markups[label] = std::clamp(change * cluster.price / members[label], 1.0, highest_markup);
      cluster.price = strictness * markups[label] * scale * cuts_per_load_;
      cluster.temperature = temperature * scale;
    }
    for (int vertex = 0; vertex < graph_.size(); ++vertex) markups_[vertex] = markups[labels_[vertex]];
  }

  void descend(const TrafficGraph& level, Labels& labels) {
    const Partition groups = coarsening(level, labels);
    if (groups.clusters < least_shrinking * level.size()) {
      Labels coarse = contracted_labels(labels, groups);
      descend(level.contracted(groups), coarse);
      labels = expanded_labels(coarse, groups);
    }
    if (count_of(foreign_) < level.size()) foreign_.resize(level.size());
    for (int sweep = 0; sweep < sweeps_per_level; ++sweep) {
      for (int vertex = 0; vertex < level.size(); ++vertex) try_move(level, labels, vertex);
    }
  }

  /// Attaches each vertex to a heavy neighbour in its cluster, in groups of at most half a node.
  Partition coarsening(const TrafficGraph& level, const Labels& labels) {
    std::vector<int> order = singletons(level.size());
    random_.shuffle(order);
    Labels leader = singletons(level.size());
    std::vector<double> loads = level.loads;
    std::vector<char> grouped(level.size());
    for (const int vertex : order) {
      if (grouped[vertex] != 0) continue;
      const double room = level.capacity / 2 - loads[vertex];
      double best_pull = 0;
      int best = none;
      for (const auto& [other, weight] : level.neighbours[vertex]) {
        if (labels[other] != labels[vertex] || loads[leader[other]] > room) continue;
        const double pull = weight * (1 + 2 * random_.uniform());
        if (pull <= best_pull) continue;
        best = leader[other];
        best_pull = pull;
      }
      if (best == none) continue;
      leader[vertex] = best;
      loads[best] += loads[vertex];
      grouped[vertex] = grouped[best] = 1;
    }
    return numbered(std::move(leader));
  }

  /// What `load` more on top of `base` costs in a cluster. It is convex, or one cluster would swallow the graph.
  [[nodiscard]] double surcharge(const Cluster& cluster, double base, double load) const {
    const double before = std::max(base - limit_, 0.0);
    const double after = std::max(base + load - limit_, 0.0);
    return cluster.price * (after - before) * (1 + (after + before) / limit_);
  }

  /// Metropolis' rule, for a move to the cluster of a random neighbour, or else to a new cluster.
  void try_move(const TrafficGraph& level, Labels& labels, int vertex) {
    const int home = labels[vertex];
    double inside = 0;
    int strangers = 0;
    // Without branches, which would be mispredicted: a neighbour at home is written too, and then overwritten.
    for (const auto& [other, weight] : level.neighbours[vertex]) {
      inside += weight * static_cast<double>(labels[other] == home);
      foreign_[strangers] = labels[other];
      strangers += static_cast<int>(labels[other] != home);
    }
    const Cluster from = clusters_[home];
    if (strangers == 0 && from.load <= limit_) return;

    const double load = level.loads[vertex];
    const double to_beat =
        inside - surcharge(from, from.load - load, load) - from.temperature * exponential_from(random_());
    int target = strangers > 0 ? foreign_[random_.below(strangers)] : none;
    if (target == none || !worth_joining(level, labels, vertex, target, std::max(to_beat, 0.0))) {
      if (to_beat >= 0 || (inside == 0 && from.load <= limit_)) return;
      target = count_of(clusters_);
      clusters_.push_back({0, from.price, from.temperature, none});
    }
    labels[vertex] = target;
    clusters_[home].load -= load;
    clusters_[target].load += load;
    clusters_[target].pin = joint_pin(clusters_[target].pin, level.pins[vertex]);
  }

  [[nodiscard]] bool worth_joining(const TrafficGraph& level, const Labels& labels, int vertex, int target,
                                   double to_beat) const {
    const Cluster& cluster = clusters_[target];
    double gain = -surcharge(cluster, cluster.load, level.loads[vertex]);
    for (const auto& [other, weight] : level.neighbours[vertex]) {
      gain += weight * static_cast<double>(labels[other] == target);
    }
    return gain > to_beat && pins_agree(cluster.pin, level.pins[vertex]);
  }

  const TrafficGraph& graph_;
  double limit_;
  double cuts_per_load_;
  Random random_;
  Labels labels_;
  std::vector<double> scales_;
  std::vector<double> markups_;  ///< Kept by vertex, since clusters are renumbered every round.
  std::vector<Cluster> clusters_;
  std::vector<int> foreign_;
};

}  // namespace

Labels anneal(const TrafficGraph& graph, const Labels& start, int rounds, double heat, Random random) {
  const auto edges = heaviest_first(graph.edges);
  Annealer annealer(graph, start, random);
  Labels best = start;
  const int quench = std::min(most_quenching_rounds, (rounds + 2) / 3);
  double temperature = 0;
  double strictness = 1;
  for (int round = 0; round < rounds; ++round) {
    if (round < rounds - quench) {
      const double progress = (round + 0.5) / (rounds - quench);
      temperature = heat * std::lerp(first_temperature, last_temperature, progress);
    } else {
      temperature /= quench_cooling;
      strictness *= quench_tightening;
    }
    best = fuse(graph, best, repaired(graph, edges, annealer.round(temperature, strictness)));
  }
  return repaired(graph, edges, best);
}

}  // namespace mscsim
