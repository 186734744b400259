# toc-vs-gc.yaml with a new first graph in every repeat, so that no result hangs on one graph, and with denser graphs.
version: 1
base: two-graphs.yaml
repeats: 50
axes:
  size: {key: workload.applications.*.generate.size, from: 20, to: 100, step: 10, label: Operators a graph}
  parents:
    label: Parents an operator
    cases:
      1 to 2: {workload.applications.*.generate.parents: [1, 2]}
      1 to 3: {workload.applications.*.generate.parents: [1, 3]}
  controller.clustering: [toc, gc]
figures:
  - {name: overview, x: size, y: [cost, clusters], panels: parents}
