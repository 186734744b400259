# Three Flink clusters of 32 task slots, as in SheerMP's evaluation; a node is one slot.
# The third site's name, the links and the prices are ASSUMED.
version: 1
capacity: 1000
engines: [flink]
site_defaults: {nodes: 32, node_price: 0.05, egress_price: 0.02}
sites:
  - {name: bremen}
  - {name: athens}
  - {name: barcelona}
links:
  - {between: [bremen, athens], bandwidth: 1Gbps, latency: 25ms}
  - {between: [bremen, barcelona], bandwidth: 1Gbps, latency: 18ms}
  - {between: [athens, barcelona], bandwidth: 1Gbps, latency: 28ms}
