# After SheerMP's demonstration: about a dozen workflows at a time on three sites, whose rates shift for an hour or so.
# One is a hog from 90 to 150 min, and others come and go. The paper gives no numbers, so all are ASSUMED.
version: 1
x-job: &job {graph: graphs/analytics.yaml, sla: {latency: 10s}}
applications:
  - {<<: *job, name: flow-1, overrides: {feed: {site: bremen, rate: [[0, 1000], [20min, 2500], [80min, 1000]]}}}
  - {<<: *job, name: flow-2, overrides: {feed: {site: athens, rate: [[0, 800], [40min, 2000], [2h, 600]]}}}
  - {<<: *job, name: flow-3, overrides: {feed: {site: barcelona, rate: [[0, 2000], [1h, 700], [3h, 2000]]}}}
  - {<<: *job, name: flow-4, overrides: {feed: {site: bremen, rate: [[0, 1000], [130min, 3000], [190min, 1000]]}}}
  - {<<: *job, name: flow-5, overrides: {feed: {site: athens, rate: [[0, 500], [30min, 1000], [70min, 1800], [160min, 500]]}}}
  - {<<: *job, name: flow-6, overrides: {feed: {site: barcelona, rate: 1000}}}
  - {<<: *job, name: flow-7, overrides: {feed: {site: bremen, rate: 1500}}}
  - {<<: *job, name: early, stop: 100min, overrides: {feed: {site: athens, rate: 1200}}}
  - {<<: *job, name: late, submit: 110min, overrides: {feed: {site: barcelona, rate: 1500}}}
  - {<<: *job, name: hog, overrides: {feed: {site: bremen, rate: [[0, 500], [90min, 8000], [150min, 500]]}}}
arrivals:
  - {name: visitor, interval: 20min, lifetime: 40min, sla: {latency: 10s}, graphs: [graphs/analytics.yaml]}
