# Athens fails for 20 minutes. Its operators restart on the other sites from their checkpoints; the feed that is pinned
# there waits, and keeps only 10 minutes of records. All numbers are ASSUMED.
version: 1
duration: 90min
platform:
  capacity: 1000
  boot: 30s
  restart: 10s
  detection: 20s
  checkpoint: 1min
  sites: [{name: bremen, nodes: 8}, {name: athens, nodes: 8}, {name: barcelona, nodes: 8}]
  links:
    - {between: [bremen, athens], bandwidth: 1Gbps, latency: 25ms}
    - {between: [bremen, barcelona], bandwidth: 1Gbps, latency: 18ms}
    - {between: [athens, barcelona], bandwidth: 1Gbps, latency: 28ms}
x-job: &job {graph: ../workloads/graphs/analytics.yaml, sla: {latency: 10s}}
workload:
  applications:
    - {<<: *job, name: north, overrides: {feed: {site: bremen}}}
    - {<<: *job, name: south, overrides: {feed: {site: athens, retention: 10min}}}
    # Too big for Bremen alone.
    - {<<: *job, name: spread, overrides: {feed: {site: bremen, rate: 4000}}}
controller: {utilization: 0.7, split: even, adaptation: workload}
events:
  - {at: 30min, fail: {site: athens}}
  - {at: 50min, recover: {site: athens}}
