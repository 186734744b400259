# Two hours of maritime surveillance on three sites. Queries come and go and share their first operators, a storm
# multiplies the messages from 30 to 50 min, and at 80 min the vessels' tracks are moved for maintenance.
#   mscsim run experiments/maritime.yaml --out results/maritime && mscsim plot results/maritime
version: 1
duration: 2h
warmup: 1min
platform: ../platforms/coast.yaml
workload: ../workloads/maritime.yaml
controller:
  utilization: 0.8
  split: even
  adaptation: workload
  policy: {cooldown: 2min}
events:
  - {at: 80min, move: {application: fishing, operator: tracks, site: piraeus}}
