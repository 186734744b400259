# The fewest nodes on which three queries meet their SLA, with and without sharing their common operators.
#   mscsim sweep experiments/fewest-nodes.yaml --out results/fewest-nodes
version: 1
base:
  duration: 10min
  platform:
    capacity: 1000
    sites: [{name: site, nodes: 1}]
  workload:
    applications:
      - &query
        name: first
        sla: {latency: 1s}
        operators:
          - {id: messages, rate: 1000}
          - {id: decode, cost: 2}
          - {id: window, cost: 0.7, share: false}
        edges: [{from: messages, to: decode}, {from: decode, to: window}]
      - {<<: *query, name: second}
      - {<<: *query, name: third}
  controller: {utilization: 0.8}
axes:
  workload.rate_scale: [1, 2, 4]
  controller.merge: [true, false]
search: {find: lowest, key: platform.sites.site.nodes, from: 1, to: 100, label: Fewest nodes}
