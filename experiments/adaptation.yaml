# Four hours after SheerMP's demonstration: varying rates, a resource hog, arrivals and departures.
#   mscsim run experiments/adaptation.yaml --out results/adaptation && mscsim plot results/adaptation
version: 1
duration: 4h
platform: ../platforms/three-clusters.yaml
workload: ../workloads/shifting.yaml
controller:
  utilization: 0.7
  split: even
  adaptation: workload
  monitor: {period: 10s, horizon: 10min, window: 30s, noise: 0.02}
