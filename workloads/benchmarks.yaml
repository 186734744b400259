# RIoTBench's four dataflows and the Yahoo streaming benchmark, for any platform whose capacity is 1000 a core.
# ETL and STATS share their source and their parser; PRED shares the source.
version: 1
applications:
  - {name: riot-etl, graph: graphs/riot-etl.yaml}
  - {name: riot-stats, graph: graphs/riot-stats.yaml}
  - {name: riot-train, graph: graphs/riot-train.yaml}
  - {name: riot-pred, graph: graphs/riot-pred.yaml}
  - {name: yahoo, graph: graphs/yahoo.yaml}
