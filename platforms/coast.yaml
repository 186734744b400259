# Two coastal stations with small clusters, and a control centre. A node is one core. All numbers are ASSUMED.
version: 1
capacity: 1000
boot: 10s
restart: 5s
site_defaults: {node_price: 0.05, egress_price: 0.02, idle_watts: 10, busy_watts: 25}
sites:
  - {name: brest, nodes: 6}
  - {name: piraeus, nodes: 3}
  - {name: paris, nodes: 16}
links:
  - {between: [brest, paris], bandwidth: 200Mbps, latency: 6ms}
  - {between: [piraeus, paris], bandwidth: 100Mbps, latency: 22ms}
  - {between: [brest, piraeus], bandwidth: 50Mbps, latency: 27ms}
