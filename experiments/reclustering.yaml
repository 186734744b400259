# Re-clustering only what a submission affects, against all that is running. See docs/clustering.md.
version: 1
base:
  duration: 30min
  platform: {capacity: 200, restart: 5s, sites: [{name: site, nodes: 100}]}
  workload:
    arrivals:
      - name: query
        interval: 1min
        lifetime: 15min
        graphs:
          - generate: {size: 20, families: 3, similarity: 0.5, weight: [0, 200kB]}
            overrides: {"*": {state: 10MB}}
  controller: {utilization: 0.8}
repeats: 10
axes:
  controller.recluster: [affected, all]
figures:
  - {name: reclustering, x: recluster, y: [reclustering_moves, downtime_s, network_bytes, node_seconds], kind: bar}
