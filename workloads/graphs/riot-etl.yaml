# RIoTBench's ETL dataflow, which cleans sensor messages.
# The shape is the benchmark's. Costs are milliseconds of one core; every number is ASSUMED unless it is marked.
version: 1
name: riot-etl
operators:
  - {id: sensors, rate: 500, record_size: 400B}
  - {id: parse, cost: 0.75, selectivity: 5, record_size: 100B}  # Cost and selectivity as profiled on a Raspberry Pi.
  - {id: range-filter, cost: 0.05}
  - {id: bloom-filter, cost: 0.08}
  - {id: interpolate, cost: 0.15, state: 5MB}
  - {id: join, cost: 0.1, selectivity: 0.2, record_size: 400B, state: 5MB}  # Selectivity as profiled.
  - {id: annotate, cost: 0.2, record_size: 500B}
  - {id: to-senml, cost: 0.4, record_size: 900B}
  - {id: publish, cost: 0.5}
  - {id: sink, cost: 0.02}
edges:
  - {from: sensors, to: parse}
  - {from: parse, to: range-filter}
  - {from: range-filter, to: bloom-filter}
  - {from: bloom-filter, to: interpolate}
  - {from: interpolate, to: join}
  - {from: join, to: annotate}
  - {from: annotate, to: to-senml}
  - {from: to-senml, to: publish}
  - {from: publish, to: sink}
