# The study of Jlassi and Tedeschi, "Merge, Split, and Cluster" (CCGRID 2020), and its Figures 10 to 14.
# A graph is running, and a second that shares about half of it is submitted. See docs/toc-vs-gc.md.
#   mscsim sweep experiments/toc-vs-gc.yaml --out results/toc-vs-gc && mscsim plot results/toc-vs-gc
version: 1
base:
  duration: 2s
  platform:
    capacity: 200
    sites: [{name: site, nodes: 200}]
  workload:
    applications:
      - {name: first, generate: {}}
      - {name: second, submit: 1s, generate: {similarity: [0.45, 0.55]}}
  controller: {recluster: all, pack: false}
repeats: 20
axes:
  # A scenario fixes the first graph. The second follows the repeat's seed.
  scenario:
    label: Scenario (20 to 100 operators a graph)
    cases:
      1: {workload.applications.*.generate.size: 20, workload.applications.*.generate.seed: 1}
      2: {workload.applications.*.generate.size: 30, workload.applications.*.generate.seed: 2}
      3: {workload.applications.*.generate.size: 40, workload.applications.*.generate.seed: 3}
      4: {workload.applications.*.generate.size: 50, workload.applications.*.generate.seed: 4}
      5: {workload.applications.*.generate.size: 60, workload.applications.*.generate.seed: 5}
      6: {workload.applications.*.generate.size: 70, workload.applications.*.generate.seed: 6}
      7: {workload.applications.*.generate.size: 80, workload.applications.*.generate.seed: 7}
      8: {workload.applications.*.generate.size: 90, workload.applications.*.generate.seed: 8}
      9: {workload.applications.*.generate.size: 100, workload.applications.*.generate.seed: 9}
  controller.clustering: [toc, gc]
figures:
  - {name: fig10-merging-benefit, title: Benefit of merging, x: scenario, y: [load_saved, traffic_saved], together: true, y_label: Saved by merging, kind: bar, where: {clustering: toc}}
  - {name: fig11-merging-time, title: Duration of merging, x: scenario, y: last_merge_time_s, average: median, where: {clustering: toc}}
  - {name: fig12-cost, title: Inter-cluster traffic, x: scenario, y: cost, kind: bar}
  - {name: fig13-clusters, title: Number of clusters, x: scenario, y: clusters, kind: bar}
  - {name: fig14-clustering-time, title: Duration of clustering, x: scenario, y: last_cluster_time_s, average: median}
  - {name: overview, x: scenario, y: [cost, clusters], kind: bar}
