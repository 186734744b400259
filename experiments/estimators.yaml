# cost-model.json is the model.json that `mscsim profile experiments/cost-model.yaml` writes.
version: 1
description: Plans made with each estimator, when the declarations are wrong.
base: cost-model.yaml
repeats: 3
axes:
  estimator:
    cases:
      analytic: {}
      gp-unprofiled: {controller.estimator: gp}
      gp-profiled: {controller.estimator: gp, controller.model: cost-model.json}
  controller.adaptation: [none, workflow]
  workload.rate_scale: [0.5, 1, 2]
figures:
  - {name: plans, x: rate_scale, y: [backlog_records, node_seconds, migrations], by: estimator, panels: adaptation}
