# The adaptation policies compared, where load shifts for an hour or bursts for 30 s, and state is small or large.
#   mscsim sweep experiments/adaptation-policies.yaml --out results/policies && mscsim plot results/policies
version: 1
base: adaptation.yaml
repeats: 10
axes:
  scenario:
    cases:
      shifts, 200 MB: {}
      shifts, 20 GB: {"workload.applications.*.overrides.window": {state: 20GB}}
      bursts, 200 MB: {workload: ../workloads/bursty.yaml}
      bursts, 20 GB: {workload: ../workloads/bursty.yaml, "workload.applications.*.overrides.window": {state: 20GB}}
  policy:
    key: controller.adaptation
    values: [none, workflow, workload, periodic, threshold, ds2]
