# RIoTBench's PRED dataflow, which classifies and forecasts readings with the latest models.
# The shape is the benchmark's. Costs are milliseconds of one core; every number is ASSUMED unless it is marked.
version: 1
name: riot-pred
operators:
  - {id: sensors, rate: 500, record_size: 400B}
  - {id: parse, function: parse-whole, cost: 0.75, record_size: 300B}  # Cost as profiled on a Raspberry Pi.
  - {id: subscribe, rate: 12/min, record_size: 200B}
  - {id: download-model, cost: 100, record_size: 100kB}
  - {id: classify, cost: 0.4, record_size: 100B, state: 1MB}
  - {id: predict, cost: 0.3, record_size: 100B, state: 1MB}
  - {id: average, cost: 0.05, selectivity: 0.1, record_size: 100B, state: 1MB}
  - {id: error-estimate, cost: 0.1, selectivity: 0.9}
  - {id: publish, cost: 0.5}
  - {id: sink, cost: 0.02}
edges:
  - {from: sensors, to: parse}
  - {from: parse, to: classify}
  - {from: classify, to: publish}
  - {from: publish, to: sink}
  - {from: parse, to: predict}
  - {from: predict, to: error-estimate}
  - {from: error-estimate, to: publish}
  - {from: parse, to: average}
  - {from: average, to: error-estimate}
  - {from: subscribe, to: download-model}
  - {from: download-model, to: classify}
  - {from: download-model, to: predict}
