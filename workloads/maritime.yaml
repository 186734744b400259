# Maritime surveillance for platforms/coast.yaml: two standing queries, and analysts' own for a quarter of an hour each.
# All numbers are ASSUMED.
version: 1
x-surge: &surge   # A storm sends the Atlantic fleet home: 2.5 times the messages for twenty minutes.
  atlantic: {rate: [[0s, 1500], [30min, 3750], [50min, 1500]]}
applications:
  - {name: tankers, graph: graphs/tankers.yaml, overrides: *surge, sla: {latency: 2s}}
  - {name: fishing, graph: graphs/fishing.yaml, overrides: *surge, sla: {latency: 2s}, submit: 10min}
arrivals:
  - name: analyst
    start: 15min
    interval: 20min
    lifetime: 15min
    lifetimes: constant
    sla: {latency: 10s}
    graphs:
      - graph: graphs/tankers.yaml
        overrides: {<<: *surge, keep: {params: {ship: cargo}, selectivity: 0.4, share: false}}
      - graph: graphs/fishing.yaml
        overrides: {<<: *surge, pairs: {params: {metres: 200}, share: false}}
