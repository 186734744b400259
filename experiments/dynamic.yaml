# What the paper could not run: about 200 applications arrive and leave on three sites, some 15 at a time.
# Their graphs come from three families, whose sources are spread over the sites. See docs/toc-vs-gc.md.
#   mscsim sweep experiments/dynamic.yaml --out results/dynamic && mscsim plot results/dynamic
version: 1
base:
  duration: 200min
  warmup: 15min
  platform:
    capacity: 200
    boot: 10s
    restart: 5s
    sites: [{name: brest, nodes: 40}, {name: piraeus, nodes: 40}, {name: paris, nodes: 40}]
    links:
      - {between: [brest, paris], bandwidth: 1Gbps, latency: 6ms}
      - {between: [piraeus, paris], bandwidth: 1Gbps, latency: 22ms}
      - {between: [brest, piraeus], bandwidth: 1Gbps, latency: 27ms}
  workload:
    arrivals:
      - name: query
        interval: 1min
        lifetime: 15min
        graphs:
          - generate: {size: 20, families: 3, weight: [0, 200kB], sites: [brest, piraeus, paris]}
            overrides: {"*": {state: 10MB}}
  controller: {utilization: 0.8}
repeats: 3
axes:
  similarity:
    key: workload.arrivals.query.graphs.0.generate.similarity
    label: Similarity within a family
    values: [0, 0.25, 0.5, 0.75, 1]
  controller.merge: [true, false]
  controller.clustering: [toc, gc]
  controller.adaptation: [none, workload]
figures:
  - {name: node-hours, y: node_seconds, x: similarity, by: clustering, panels: adaptation}
  - {name: traffic, y: [network_bytes, wan_bytes], x: similarity, by: clustering, panels: adaptation}
  - {name: migrations, y: migrations, x: similarity, by: clustering, panels: adaptation}
  - {name: latency, y: latency_mean_s, x: similarity, by: clustering, panels: adaptation, log_y: true}
