version: 1
description: Plan quality against search time. A run lasts one second, so wan_bytes is the plan's cost.
base:
  duration: 1s
  platform:
    capacity: 145
    site_defaults: {nodes: 1}
    sites: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f}, {name: g}, {name: hub}]
    links:
      - {between: [a, hub], bandwidth: 10Gbps, latency: 0s}
      - {between: [b, hub], bandwidth: 10Gbps, latency: 0s}
      - {between: [c, hub], bandwidth: 10Gbps, latency: 0s}
      - {between: [d, hub], bandwidth: 10Gbps, latency: 0s}
      - {between: [e, hub], bandwidth: 10Gbps, latency: 0s}
      - {between: [f, hub], bandwidth: 10Gbps, latency: 0s}
      - {between: [g, hub], bandwidth: 10Gbps, latency: 0s}
  workload:
    applications:
      - {name: job, generate: {size: 80, weight: [1000, 100000], sites: [a, b, c, d, e, f, g, hub]}}
  controller: {clustering: none, objective: {communication: 1}}
repeats: 5
axes:
  controller.placement:
    [auto, exhaustive, astar, greedy, hbfs, random-pick, heuristic-sky, greedy-lo, greedy-ps, nearest-source]
  controller.placement_budget: {from: 1000, to: 1000000, factor: 10}
figures:
  - {name: quality-and-time, x: placement_budget, y: [wan_bytes, place_time_s], by: placement, log_x: true, log_y: true}
