# Are two fishing vessels behaving abnormally in an exclusive economic zone? The second of the two queries that motivate
# Merge, Split and Cluster (Jlassi and Tedeschi 2020). The paper gives the question; the graph and all numbers are ASSUMED.
# Costs are milliseconds of one core. The first six operators are those of tankers.yaml, so they run once for both.
version: 1
name: fishing
operators:
  - {id: atlantic, rate: 1500, record_size: 200B, site: brest}
  - {id: aegean, rate: 1000, record_size: 200B, site: piraeus}
  - {id: decode-atlantic, cost: 0.3, selectivity: 0.9, record_size: 600B}
  - {id: decode-aegean, cost: 0.3, selectivity: 0.9, record_size: 600B}
  - {id: deduplicate, cost: 0.2, selectivity: 0.6, state: 40MB}
  - {id: in-zone, cost: 0.5, selectivity: 0.5}
  - {id: keep, function: filter, params: {ship: fishing}, cost: 0.05, selectivity: 0.3}
  - {id: tracks, cost: 1.2, record_size: 2kB, state: 400MB}
  - {id: pairs, cost: 2, selectivity: 0.2, record_size: 4kB, state: 200MB}
  - {id: abnormal, cost: 4, selectivity: 0.02, record_size: 1kB}
  - {id: alert, cost: 1, site: paris}
edges:
  - {from: atlantic, to: decode-atlantic}
  - {from: aegean, to: decode-aegean}
  - {from: decode-atlantic, to: deduplicate}
  - {from: decode-aegean, to: deduplicate}
  - {from: deduplicate, to: in-zone}
  - {from: in-zone, to: keep}
  - {from: keep, to: tracks}
  - {from: tracks, to: pairs}
  - {from: pairs, to: abnormal}
  - {from: abnormal, to: alert}
