# The Yahoo streaming benchmark, which counts the views of each advertising campaign in windows.
# The shape and the filter's selectivity are the benchmark's. All other numbers are ASSUMED; costs are milliseconds of one core.
version: 1
name: yahoo
operators:
  - {id: ad-events, rate: 50000, record_size: 250B, cost: 0.002}
  - {id: deserialise, cost: 0.01, record_size: 150B}
  - {id: filter, params: {event: view}, cost: 0.001, selectivity: 0.3333333333}
  - {id: project, cost: 0.001, record_size: 50B}
  - {id: join, cost: 0.02, record_size: 90B, state: 1MB}
  - {id: campaign-windows, cost: 0.01, state: 10MB}
edges:
  - {from: ad-events, to: deserialise}
  - {from: deserialise, to: filter}
  - {from: filter, to: project}
  - {from: project, to: join}
  - {from: join, to: campaign-windows}
