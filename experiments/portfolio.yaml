# SheerMP's portfolio workflow on three clusters of 32 slots, none of which could run it alone.
version: 1
duration: 30min
warmup: 1min
platform: ../platforms/three-clusters.yaml
workload: ../workloads/portfolio.yaml
controller: {utilization: 0.9}
