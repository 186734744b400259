version: 1
description: SheerMP's headline. The portfolio workflow on three sites of 32 slots, against one job on one site.
base: portfolio.yaml
set: {controller.admission: best-effort}
axes:
  sites:
    cases:
      one: {controller.placement: single-site}
      three: {controller.placement: auto}
  setting:
    cases:
      # Each replica takes one of the 32 slots.
      slots: {platform.site_defaults.engines: [{name: flink, slots: 32}]}
      # Any number of replicas may share the 32 cores.
      cores: {}
      # The same, with a correlation that is linear and costs as much at a rate_scale of 1.
      linear: {workload.applications.portfolio.overrides: {correlate: {cost: 19.2, cost_exponent: 1}}}
  workload.rate_scale: [0.5, 0.75, 1, 1.25, 1.5, 2]
figures:
  - {name: throughput, x: rate_scale, y: admitted_records, by: sites, panels: setting}
