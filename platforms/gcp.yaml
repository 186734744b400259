# Six Google Cloud regions. Choose among them with `regions: [...]`. A node is one core.
# Latencies (half the mean round trip) and bandwidths (over 64 connections between two machines)
# are from the Skyplane project, github.com/skyplane-project/skyplane, Apache-2.0.
# Pool sizes, node prices, egress prices and times to boot and restart are ASSUMED. Prices are US dollars; check today's.
version: 1
capacity: 1000
boot: 60s
restart: 10s
direct_routes: true
site_defaults: {nodes: 64, node_price: 0.05, egress_price: 0.09}
sites:
  - {name: us-central1}
  - {name: us-west1}
  - {name: europe-west4}
  - {name: europe-north1}
  - {name: asia-northeast1}
  - {name: southamerica-east1}
links:
  - {between: [us-central1, us-west1], latency: 33.2ms, bandwidth: 6.92Gbps, bandwidth_back: 6.83Gbps}
  - {between: [us-central1, europe-west4], latency: 51.6ms, bandwidth: 7.07Gbps, bandwidth_back: 7.89Gbps}
  - {between: [us-central1, europe-north1], latency: 66.7ms, bandwidth: 6.18Gbps, bandwidth_back: 7.02Gbps}
  - {between: [us-central1, asia-northeast1], latency: 69.8ms, bandwidth: 6.28Gbps, bandwidth_back: 7.84Gbps}
  - {between: [us-central1, southamerica-east1], latency: 74.5ms, bandwidth: 6.80Gbps, bandwidth_back: 8.46Gbps}
  - {between: [us-west1, europe-west4], latency: 66.3ms, bandwidth: 6.09Gbps, bandwidth_back: 6.78Gbps}
  - {between: [us-west1, europe-north1], latency: 79.3ms, bandwidth: 8.44Gbps, bandwidth_back: 8.56Gbps}
  - {between: [us-west1, asia-northeast1], latency: 54.6ms, bandwidth: 5.46Gbps, bandwidth_back: 6.83Gbps}
  - {between: [us-west1, southamerica-east1], latency: 84.7ms, bandwidth: 6.53Gbps, bandwidth_back: 5.97Gbps}
  - {between: [europe-west4, europe-north1], latency: 15.7ms, bandwidth: 5.77Gbps, bandwidth_back: 6.98Gbps}
  - {between: [europe-west4, asia-northeast1], latency: 105.1ms, bandwidth: 6.52Gbps, bandwidth_back: 3.76Gbps}
  - {between: [europe-west4, southamerica-east1], latency: 99.1ms, bandwidth: 8.45Gbps, bandwidth_back: 7.62Gbps}
  - {between: [europe-north1, asia-northeast1], latency: 94.8ms, bandwidth: 6.46Gbps, bandwidth_back: 6.98Gbps}
  - {between: [europe-north1, southamerica-east1], latency: 108.8ms, bandwidth: 7.83Gbps, bandwidth_back: 7.62Gbps}
  - {between: [asia-northeast1, southamerica-east1], latency: 130.7ms, bandwidth: 6.77Gbps, bandwidth_back: 5.72Gbps}
