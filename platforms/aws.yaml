# Eight AWS regions. Choose among them with `regions: [...]`. A node is one core.
# Latencies (half the mean round trip) and bandwidths (over 64 connections between two machines) and egress prices
# are from the Skyplane project, github.com/skyplane-project/skyplane, Apache-2.0.
# Pool sizes, node prices and times to boot and restart are ASSUMED. Prices are US dollars; check today's.
version: 1
capacity: 1000
boot: 60s
restart: 10s
direct_routes: true
site_defaults: {nodes: 64, node_price: 0.05}
sites:
  - {name: us-east-1}
  - {name: us-west-2}
  - {name: eu-west-1}
  - {name: eu-central-1}
  - {name: ap-south-1}
  - {name: ap-southeast-1}
  - {name: ap-northeast-1}
  - {name: sa-east-1}
links:
  - {between: [us-east-1, us-west-2], latency: 34.2ms, bandwidth: 5.20Gbps, bandwidth_back: 5.21Gbps,
     egress_price: 0.02, egress_price_back: 0.02}
  - {between: [us-east-1, eu-west-1], latency: 42.5ms, bandwidth: 5.08Gbps, bandwidth_back: 4.97Gbps,
     egress_price: 0.02, egress_price_back: 0.02}
  - {between: [us-east-1, eu-central-1], latency: 44.9ms, bandwidth: 5.02Gbps, bandwidth_back: 4.92Gbps,
     egress_price: 0.02, egress_price_back: 0.02}
  - {between: [us-east-1, ap-south-1], latency: 93.8ms, bandwidth: 5.28Gbps, bandwidth_back: 5.05Gbps,
     egress_price: 0.02, egress_price_back: 0.086}
  - {between: [us-east-1, ap-southeast-1], latency: 118.3ms, bandwidth: 5.11Gbps, bandwidth_back: 5.25Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [us-east-1, ap-northeast-1], latency: 84.2ms, bandwidth: 5.08Gbps, bandwidth_back: 5.08Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [us-east-1, sa-east-1], latency: 58.0ms, bandwidth: 4.94Gbps, bandwidth_back: 5.22Gbps,
     egress_price: 0.02, egress_price_back: 0.138}
  - {between: [us-west-2, eu-west-1], latency: 61.1ms, bandwidth: 5.22Gbps, bandwidth_back: 5.27Gbps,
     egress_price: 0.02, egress_price_back: 0.02}
  - {between: [us-west-2, eu-central-1], latency: 73.7ms, bandwidth: 5.17Gbps, bandwidth_back: 5.18Gbps,
     egress_price: 0.02, egress_price_back: 0.02}
  - {between: [us-west-2, ap-south-1], latency: 105.4ms, bandwidth: 5.11Gbps, bandwidth_back: 5.32Gbps,
     egress_price: 0.02, egress_price_back: 0.086}
  - {between: [us-west-2, ap-southeast-1], latency: 83.2ms, bandwidth: 5.02Gbps, bandwidth_back: 5.12Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [us-west-2, ap-northeast-1], latency: 48.8ms, bandwidth: 5.06Gbps, bandwidth_back: 5.22Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [us-west-2, sa-east-1], latency: 93.4ms, bandwidth: 5.29Gbps, bandwidth_back: 5.21Gbps,
     egress_price: 0.02, egress_price_back: 0.138}
  - {between: [eu-west-1, eu-central-1], latency: 11.2ms, bandwidth: 5.04Gbps, bandwidth_back: 5.03Gbps,
     egress_price: 0.02, egress_price_back: 0.02}
  - {between: [eu-west-1, ap-south-1], latency: 60.7ms, bandwidth: 5.09Gbps, bandwidth_back: 5.10Gbps,
     egress_price: 0.02, egress_price_back: 0.086}
  - {between: [eu-west-1, ap-southeast-1], latency: 89.4ms, bandwidth: 4.95Gbps, bandwidth_back: 4.77Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [eu-west-1, ap-northeast-1], latency: 107.2ms, bandwidth: 4.86Gbps, bandwidth_back: 4.63Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [eu-west-1, sa-east-1], latency: 89.8ms, bandwidth: 4.96Gbps, bandwidth_back: 4.99Gbps,
     egress_price: 0.02, egress_price_back: 0.138}
  - {between: [eu-central-1, ap-south-1], latency: 57.0ms, bandwidth: 4.72Gbps, bandwidth_back: 4.79Gbps,
     egress_price: 0.02, egress_price_back: 0.086}
  - {between: [eu-central-1, ap-southeast-1], latency: 77.6ms, bandwidth: 4.90Gbps, bandwidth_back: 4.82Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [eu-central-1, ap-northeast-1], latency: 111.4ms, bandwidth: 4.73Gbps, bandwidth_back: 4.95Gbps,
     egress_price: 0.02, egress_price_back: 0.09}
  - {between: [eu-central-1, sa-east-1], latency: 101.5ms, bandwidth: 4.70Gbps, bandwidth_back: 4.99Gbps,
     egress_price: 0.02, egress_price_back: 0.138}
  - {between: [ap-south-1, ap-southeast-1], latency: 29.7ms, bandwidth: 5.26Gbps, bandwidth_back: 5.17Gbps,
     egress_price: 0.086, egress_price_back: 0.09}
  - {between: [ap-south-1, ap-northeast-1], latency: 64.9ms, bandwidth: 5.24Gbps, bandwidth_back: 5.23Gbps,
     egress_price: 0.086, egress_price_back: 0.09}
  - {between: [ap-south-1, sa-east-1], latency: 149.4ms, bandwidth: 4.59Gbps, bandwidth_back: 4.57Gbps,
     egress_price: 0.086, egress_price_back: 0.138}
  - {between: [ap-southeast-1, ap-northeast-1], latency: 37.3ms, bandwidth: 5.26Gbps, bandwidth_back: 5.18Gbps,
     egress_price: 0.09, egress_price_back: 0.09}
  - {between: [ap-southeast-1, sa-east-1], latency: 179.6ms, bandwidth: 4.58Gbps, bandwidth_back: 4.47Gbps,
     egress_price: 0.09, egress_price_back: 0.138}
  - {between: [ap-northeast-1, sa-east-1], latency: 140.8ms, bandwidth: 4.46Gbps, bandwidth_back: 4.46Gbps,
     egress_price: 0.09, egress_price_back: 0.138}
