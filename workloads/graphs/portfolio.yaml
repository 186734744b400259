# SheerMP's diversified-portfolio workflow: it finds correlated pairs of stocks, and which of each pair has more bids.
# The shape, and the correlation's quadratic cost, are the paper's. It gives no numbers, so all are ASSUMED.
# Costs are milliseconds of one core. At these rates the correlation takes 46 cores, and the rest 9.
version: 1
name: portfolio
operators:
  - {id: market-bremen, rate: 2000, record_size: 500B, cost: 0.1, site: bremen}
  - {id: market-athens, rate: 2000, record_size: 500B, cost: 0.1, site: athens}
  - {id: market-barcelona, rate: 2000, record_size: 500B, cost: 0.1, site: barcelona}
  - {id: union, cost: 0.05}
  - {id: watched, function: filter, params: {stocks: watched}, cost: 0.3, selectivity: 0.8}
  - {id: trades, function: filter, params: {level: 1}, cost: 0.1, selectivity: 0.5}
  - {id: bids, function: filter, params: {level: 2}, cost: 0.1, selectivity: 0.5}
  - {id: project, cost: 0.2, record_size: 50B}
  - {id: correlate, cost: 0.008, cost_exponent: 2, selectivity: 0.1, record_size: 100B, state: 2GB}
  - {id: count-bids, cost: 1.5, selectivity: 0.1, record_size: 50B, state: 200MB}
  - {id: join, cost: 2, selectivity: 0.5, record_size: 150B, state: 100MB}
  - {id: publish, cost: 0.5}
edges:
  - {from: market-bremen, to: union}
  - {from: market-athens, to: union}
  - {from: market-barcelona, to: union}
  - {from: union, to: watched}
  - {from: watched, to: trades}
  - {from: trades, to: project}
  - {from: project, to: correlate}
  - {from: correlate, to: join}
  - {from: join, to: publish}
  - {from: watched, to: bids}
  - {from: bids, to: count-bids}
  - {from: count-bids, to: join}
