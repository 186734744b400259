# A plain stateful job, for experiments on adaptation. All numbers are ASSUMED. Costs are milliseconds of one core:
# at 1,000 records/s it takes 1.3 cores.
version: 1
name: analytics
operators:
  - {id: feed, rate: 1000, record_size: 500B, cost: 0.05, share: false}
  - {id: parse, cost: 0.3, selectivity: 0.8, record_size: 200B}
  - {id: window, cost: 0.8, selectivity: 0.25, state: 200MB}
  - {id: score, cost: 1.4, state: 20MB}
  - {id: store, cost: 0.1}
edges:
  - {from: feed, to: parse}
  - {from: parse, to: window}
  - {from: window, to: score}
  - {from: score, to: store}
