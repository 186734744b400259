# RIoTBench's TRAIN dataflow, which fits models to stored readings now and then.
# The shape is the benchmark's. Costs are milliseconds of one core; every number is ASSUMED unless it is marked.
version: 1
name: riot-train
operators:
  - {id: timer, rate: 6/min, record_size: 50B}
  - {id: range-query, cost: 500, record_size: 2MB}
  - {id: regression-training, cost: 1500, record_size: 10kB}
  - {id: annotate, cost: 200, record_size: 2.5MB}
  - {id: tree-training, cost: 3000, record_size: 200kB}
  - {id: upload, cost: 100, record_size: 200B}
  - {id: publish, cost: 0.5}
  - {id: sink, cost: 0.02}
edges:
  - {from: timer, to: range-query}
  - {from: range-query, to: regression-training}
  - {from: regression-training, to: upload}
  - {from: upload, to: publish}
  - {from: publish, to: sink}
  - {from: range-query, to: annotate}
  - {from: annotate, to: tree-training}
  - {from: tree-training, to: upload}
