#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "model/random.hpp"
#include "placement/problem.hpp"

namespace mscsim {

/// A placement problem that owns its platform: fully linked sites, each offering every engine, on nodes of `capacity`.
struct Sandbox {
  std::unique_ptr<Platform> platform = std::make_unique<Platform>();
  PlacementProblem problem;

  Sandbox(int sites, int nodes, double capacity, int engines = 1) {
    platform->capacity = problem.node_capacity = capacity;
    platform->engines.resize(engines);
    for (int e = 0; e < engines; ++e) platform->engines[e].name = "e" + std::to_string(e);
    for (int s = 0; s < sites; ++s) {
      platform->sites.push_back({.name = "s" + std::to_string(s), .nodes = nodes, .lan_latency = 0});
      for (int t = 0; t < s; ++t) platform->links.push_back({.a = t, .b = s, .bandwidth = 1e9, .latency = 0.01});
      for (int e = 0; e < engines; ++e) problem.choices.push_back({s, e});
      problem.sites.push_back({.room = nodes * capacity});
    }
    problem.platform = platform.get();
    problem.weights[Dimension::communication] = 1;
    problem.scales.values.fill(1);
    route();
  }

  /// Call after changing the platform's links or prices.
  void route() {
    platform->topology = shortest_routes(*platform);
    problem.channel_bandwidth.clear();
    for (const Channel& channel : platform->topology.channels) problem.channel_bandwidth.push_back(channel.bandwidth);
    problem.channel_traffic.assign(problem.channel_bandwidth.size(), 0);
  }

  PlacementUnit& add(double load, int site = none) {
    PlacementUnit unit{.name = "u" + std::to_string(problem.units.size()), .replicas = 1};
    for (const Choice& choice : problem.choices)
      unit.load.push_back(site == none || site == choice.site ? load : infinity);
    unit.delay.resize(unit.load.size());
    return problem.units.emplace_back(std::move(unit));
  }

  void connect(int from, int to, double bytes) { problem.flows.push_back({from, to, bytes, bytes / 1000, 1}); }
};

/// Sources pinned to the sites in turn, then operators with one or two of the `reach` before them as parents.
/// Sites are one node, with `slack` times the mean load. Only communication counts.
inline Sandbox random_workflow(int operators, int sites, std::uint64_t seed, double slack = 1.25, int reach = 12) {
  Random random(seed);
  std::vector<double> loads(operators);
  double total = 0;
  for (double& load : loads) total += load = random.between(1, 20);
  Sandbox box(sites, 1, std::max(20.0, std::ceil(slack * total / sites)));
  const int sources = std::min(sites, (operators + 2) / 3);
  for (int u = 0; u < operators; ++u) {
    box.add(loads[u], u < sources ? u : none).source = u < sources;
    for (int parents = u < sources ? 0 : 1 + (random.below(3) == 0 ? 1 : 0); parents > 0; --parents) {
      box.connect(u - 1 - random.below(std::min(u, std::max(reach, sources))), u, 1000.0 * random.between(1, 100));
    }
  }
  return box;
}

/// A small problem in which any term of the objective, and any constraint, may matter.
inline Sandbox random_tangle(std::uint64_t seed) {
  Random random(seed, "tangle");
  const auto sometimes = [&] { return random.below(3) == 0; };
  Sandbox box(random.between(2, 3), 2, 20, random.between(1, 2));
  PlacementProblem& problem = box.problem;
  Platform& platform = *box.platform;
  platform.broker = {0.005, sometimes() ? 0.05 : 0};
  for (Engine& engine : platform.engines) engine = {engine.name, 1, random.uniform(0, 0.02), {}, random.uniform(0, 2)};
  for (int s = 0; s < count_of(platform.sites); ++s) {
    platform.sites[s] = {platform.sites[s].name,
                         2,
                         1e9,
                         random.uniform(0, 1e-3),
                         infinity,
                         random.uniform(0, 2),
                         random.uniform(),
                         random.uniform(0, 100),
                         random.uniform(100, 200)};
    const double other = sometimes() ? random.uniform(0, 45) : 0;
    problem.sites[s] = {40 - other, other > 0 && other < 40 ? 20 - std::fmod(other, 20) : 0, other};
  }
  for (WanLink& link : platform.links) link = {link.a, link.b, sometimes() ? 5e4 : 1e9, random.uniform(0, 0.05)};
  if (random.below(8) == 0) platform.links.resize(platform.links.size() / 2);
  box.route();
  for (double& traffic : problem.channel_traffic) traffic = sometimes() ? 2e4 : 0;
  for (Choice& choice : problem.choices) {
    if (sometimes()) choice.free_slots = random.between(0, 5);
    if (sometimes()) choice.free_memory = random.uniform(0, 20);
  }

  const int choices = count_of(problem.choices);
  const int units = random.between(2, choices > 4 ? 4 : 5);
  LatencyLimit limit{"sink", random.uniform(0.02, 0.15), 0.001};
  for (int u = 0; u < units; ++u) {
    PlacementUnit& unit = box.add(random.between(0, 18), random.below(4) == 0 ? random.below(2) : none);
    for (double& load : unit.load) load *= random.below(10) == 0 ? 2 : 1;
    for (double& delay : unit.delay) delay = random.uniform(0, 0.01);
    unit.memory = random.uniform(0, 5);
    unit.replicas = random.between(1, 2);
    unit.offered = random.uniform(1, 100);
    unit.group = random.below(5) == 0 ? 7 : none;
    if (sometimes()) {
      unit.current = random.below(choices);
      for (int c = 0; c < choices; ++c) unit.move_price.push_back(c == unit.current ? 0 : random.uniform(0, 0.3));
    }
    limit.units.emplace_back(u, random.uniform());
    for (int flows = u == 0 ? 0 : random.between(0, 2); flows > 0; --flows) {
      const int other = random.below(u);
      const bool back = random.below(6) == 0;
      limit.flows.emplace_back(count_of(problem.flows), random.uniform());
      box.connect(back ? u : other, back ? other : u, random.uniform(0, 6e4));
    }
  }
  if (sometimes()) problem.latency_limits.push_back(limit);
  problem.may_overload = sometimes();
  problem.most_unserved = sometimes() ? 0.1 : 1;
  problem.scales = {{1, 1e5, 0.1, 0.1, 3, 20, 5, 4, 400}};
  for (double& weight : problem.weights.values) weight = sometimes() ? 0 : random.uniform(0, 3);
  return box;
}

}  // namespace mscsim
