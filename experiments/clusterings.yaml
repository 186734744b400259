# A study like toc-vs-gc.yaml with every clustering algorithm, a new first graph in every repeat, and packing.
#   mscsim sweep experiments/clusterings.yaml --out results/clusterings && mscsim plot results/clusterings
version: 1
base: two-graphs.yaml
set: {controller.pack: true}
repeats: 6
axes:
  size: {key: workload.applications.*.generate.size, from: 20, to: 100, step: 20, label: Operators a graph}
  controller.clustering: [toc, gc, metis, fast, best, exact]
figures:
  - {name: overview, x: size, y: [cost, clusters, nodes_final]}
  - {name: time, x: size, y: last_cluster_time_s, log_y: true, average: median}
