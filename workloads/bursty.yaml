# The workflows of shifting.yaml, but their rates triple for only 30 s at a time. All numbers are ASSUMED.
version: 1
x-job: &job {graph: graphs/analytics.yaml, sla: {latency: 10s}}
applications:
  - <<: *job
    name: flow-1
    overrides:
      feed:
        site: bremen
        rate: [[0, 1000], [600, 3000], [630, 1000], [5100, 3000], [5130, 1000], [9600, 3000], [9630, 1000]]
  - <<: *job
    name: flow-2
    overrides:
      feed:
        site: athens
        rate: [[0, 1000], [1020, 3000], [1050, 1000], [5520, 3000], [5550, 1000], [10020, 3000], [10050, 1000]]
  - <<: *job
    name: flow-3
    overrides:
      feed:
        site: barcelona
        rate: [[0, 1000], [1440, 3000], [1470, 1000], [5940, 3000], [5970, 1000], [10440, 3000], [10470, 1000]]
  - <<: *job
    name: flow-4
    overrides:
      feed:
        site: bremen
        rate: [[0, 1000], [1860, 3000], [1890, 1000], [6360, 3000], [6390, 1000], [10860, 3000], [10890, 1000]]
  - <<: *job
    name: flow-5
    overrides:
      feed:
        site: athens
        rate: [[0, 1000], [2280, 3000], [2310, 1000], [6780, 3000], [6810, 1000], [11280, 3000], [11310, 1000]]
  - <<: *job
    name: flow-6
    overrides:
      feed:
        site: barcelona
        rate: [[0, 1000], [2700, 3000], [2730, 1000], [7200, 3000], [7230, 1000], [11700, 3000], [11730, 1000]]
  - <<: *job
    name: flow-7
    overrides:
      feed:
        site: bremen
        rate: [[0, 1000], [3120, 3000], [3150, 1000], [7620, 3000], [7650, 1000], [12120, 3000], [12150, 1000]]
  - <<: *job
    name: flow-8
    overrides:
      feed:
        site: athens
        rate: [[0, 1000], [3540, 3000], [3570, 1000], [8040, 3000], [8070, 1000], [12540, 3000], [12570, 1000]]
  - <<: *job
    name: flow-9
    overrides:
      feed:
        site: barcelona
        rate: [[0, 1000], [3960, 3000], [3990, 1000], [8460, 3000], [8490, 1000], [12960, 3000], [12990, 1000]]
  - <<: *job
    name: flow-10
    overrides:
      feed:
        site: bremen
        rate: [[0, 1000], [4380, 3000], [4410, 1000], [8880, 3000], [8910, 1000], [13380, 3000], [13410, 1000]]
arrivals:
  - {name: visitor, interval: 20min, lifetime: 40min, sla: {latency: 10s}, graphs: [graphs/analytics.yaml]}
