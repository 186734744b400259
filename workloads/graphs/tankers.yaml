# How many tankers recently entered an exclusive economic zone at high speed? The first of the two queries that motivate
# Merge, Split and Cluster (Jlassi and Tedeschi 2020). The paper gives the question; the graph and all numbers are ASSUMED.
# Costs are milliseconds of one core. The first six operators are those of fishing.yaml, so they run once for both.
version: 1
name: tankers
operators:
  - {id: atlantic, rate: 1500, record_size: 200B, site: brest}
  - {id: aegean, rate: 1000, record_size: 200B, site: piraeus}
  - {id: decode-atlantic, cost: 0.3, selectivity: 0.9, record_size: 600B}
  - {id: decode-aegean, cost: 0.3, selectivity: 0.9, record_size: 600B}
  - {id: deduplicate, cost: 0.2, selectivity: 0.6, state: 40MB}
  - {id: in-zone, cost: 0.5, selectivity: 0.5}
  - {id: keep, function: filter, params: {ship: tanker}, cost: 0.05, selectivity: 0.2}
  - {id: entered, cost: 1.5, selectivity: 0.1, state: 100MB}
  - {id: fast, function: filter, params: {knots_over: 15}, cost: 0.05, selectivity: 0.3}
  - {id: count, cost: 0.5, selectivity: 0.1, record_size: 100B, state: 5MB, max_replicas: 1}
  - {id: report, cost: 1, site: paris}
edges:
  - {from: atlantic, to: decode-atlantic}
  - {from: aegean, to: decode-aegean}
  - {from: decode-atlantic, to: deduplicate}
  - {from: decode-aegean, to: deduplicate}
  - {from: deduplicate, to: in-zone}
  - {from: in-zone, to: keep}
  - {from: keep, to: entered}
  - {from: entered, to: fast}
  - {from: fast, to: count}
  - {from: count, to: report}
