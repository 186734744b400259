# The RIoTBench and Yahoo graphs side by side in one cloud region.
version: 1
duration: 10min
warmup: 2min
platform: {file: ../platforms/aws.yaml, regions: [eu-west-1]}
workload: ../workloads/benchmarks.yaml
controller: {utilization: 0.8}
