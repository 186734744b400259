# The declarations say that three sites and two engines are alike. They are not, and `truth` says how. Learn it with
#   mscsim profile experiments/cost-model.yaml --out results/cost-model
# All figures are made up.
version: 1
name: cost-model
duration: 30min
platform:
  capacity: 1000
  restart: 10s
  engines: [flink, {name: spark, efficiency: 1}]
  sites:
    - {name: edge, nodes: 12, engines: [flink, spark]}
    - {name: campus, nodes: 24, engines: [flink, spark]}
    - {name: cloud, nodes: 24, engines: [flink, spark]}
  links:
    - {between: [edge, campus], bandwidth: 1Gbps, latency: 5ms}
    - {between: [edge, cloud], bandwidth: 1Gbps, latency: 20ms}
    - {between: [campus, cloud], bandwidth: 1Gbps, latency: 15ms}
workload:
  applications:
    - name: clicks
      operators:
        - {id: in, rate: 1000, record_size: 500B, site: edge}
        - {id: parse, cost: 0.8}
        - {id: enrich, cost: 1.5, selectivity: 0.8}
        - {id: score, cost: 3, selectivity: 0.1, state: 20MB}
        - {id: out, site: campus}
      edges:
        - {from: in, to: parse}
        - {from: parse, to: enrich}
        - {from: enrich, to: score}
        - {from: score, to: out}
controller: {utilization: 0.9, split: even}
truth:
  coordination: 0.04
  noise: 0.02
  efficiencies:
    - {site: edge, factor: 0.55}
    - {site: cloud, factor: 1.3}
    - {engine: spark, factor: 0.8}
    - {engine: spark, function: score, factor: 1.8}
    - {site: campus, function: enrich, factor: 0.7}
