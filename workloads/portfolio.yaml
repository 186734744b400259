# SheerMP's portfolio workflow, for platforms/three-clusters.yaml. The SLA is ASSUMED.
version: 1
applications:
  - {name: portfolio, graph: graphs/portfolio.yaml, sla: {latency: 5s}}
