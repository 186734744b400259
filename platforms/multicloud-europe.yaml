# Six European regions of three clouds. Choose among them with `regions: [...]`. A node is one core.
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
  - {name: aws-eu-west-1}
  - {name: aws-eu-central-1}
  - {name: azure-westeurope}
  - {name: azure-francecentral}
  - {name: gcp-europe-west4}
  - {name: gcp-europe-north1}
links:
  - {between: [aws-eu-west-1, aws-eu-central-1], latency: 11.2ms, bandwidth: 5.04Gbps, bandwidth_back: 5.03Gbps}
  - {between: [aws-eu-west-1, azure-westeurope], latency: 10.1ms, bandwidth: 5.04Gbps, bandwidth_back: 9.61Gbps}
  - {between: [aws-eu-west-1, azure-francecentral], latency: 10.9ms, bandwidth: 4.99Gbps, bandwidth_back: 9.65Gbps}
  - {between: [aws-eu-west-1, gcp-europe-west4], latency: 16.4ms, bandwidth: 5.04Gbps, bandwidth_back: 6.53Gbps}
  - {between: [aws-eu-west-1, gcp-europe-north1], latency: 24.0ms, bandwidth: 5.07Gbps, bandwidth_back: 6.51Gbps}
  - {between: [aws-eu-central-1, azure-westeurope], latency: 3.7ms, bandwidth: 4.94Gbps, bandwidth_back: 9.67Gbps}
  - {between: [aws-eu-central-1, azure-francecentral], latency: 4.9ms, bandwidth: 4.94Gbps, bandwidth_back: 9.65Gbps}
  - {between: [aws-eu-central-1, gcp-europe-west4], latency: 13.0ms, bandwidth: 4.96Gbps, bandwidth_back: 7.09Gbps}
  - {between: [aws-eu-central-1, gcp-europe-north1], latency: 46.0ms, bandwidth: 5.02Gbps, bandwidth_back: 6.66Gbps}
  - {between: [azure-westeurope, azure-francecentral], latency: 5.6ms, bandwidth: 16.35Gbps, bandwidth_back: 16.70Gbps}
  - {between: [azure-westeurope, gcp-europe-west4], latency: 2.6ms, bandwidth: 15.86Gbps, bandwidth_back: 7.03Gbps}
  - {between: [azure-westeurope, gcp-europe-north1], latency: 16.8ms, bandwidth: 14.95Gbps, bandwidth_back: 6.22Gbps}
  - {between: [azure-francecentral, gcp-europe-west4], latency: 13.3ms, bandwidth: 15.70Gbps, bandwidth_back: 6.97Gbps}
  - {between: [azure-francecentral, gcp-europe-north1], latency: 21.4ms, bandwidth: 6.01Gbps, bandwidth_back: 5.74Gbps}
  - {between: [gcp-europe-west4, gcp-europe-north1], latency: 15.7ms, bandwidth: 5.77Gbps, bandwidth_back: 6.98Gbps}
