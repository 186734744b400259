# RIoTBench's STATS dataflow, which summarises sensor readings.
# The shape is the benchmark's. Costs are milliseconds of one core; every number is ASSUMED unless it is marked.
version: 1
name: riot-stats
operators:
  - {id: sensors, rate: 500, record_size: 400B}
  - {id: parse, cost: 0.75, selectivity: 5, record_size: 100B}  # Cost and selectivity as profiled on a Raspberry Pi.
  - {id: block-average, cost: 0.05, selectivity: 0.1, state: 1MB}
  - {id: kalman, cost: 0.1, state: 1MB}
  - {id: sliding-regression, cost: 0.2, state: 10MB}
  - {id: distinct-count, cost: 0.05, selectivity: 0.1, state: 2MB}
  - {id: plot, cost: 0.2, selectivity: 0.001, record_size: 50kB, state: 20MB}
  - {id: upload, cost: 20, record_size: 100B}
  - {id: sink, cost: 0.02}
edges:
  - {from: sensors, to: parse}
  - {from: parse, to: block-average}
  - {from: block-average, to: plot}
  - {from: plot, to: upload}
  - {from: upload, to: sink}
  - {from: parse, to: kalman}
  - {from: kalman, to: sliding-regression}
  - {from: sliding-regression, to: plot}
  - {from: parse, to: distinct-count}
  - {from: distinct-count, to: plot}
