"""An autoscaler in Python, against doing nothing: PYTHONPATH=analysis python3 examples/policy.py [EXPERIMENT]"""
import math
import sys
from typing import Callable

from mscsim.live import Environment, Json


def autoscale(observation: Json) -> list[Json]:
    """Once an application falls behind, sizes its operators to run at 70 % under the rate that it is offered."""
    actions = []
    for name, app in observation["applications"].items():
        if not all(op["steady"] for op in app["operators"].values()) or app["admitted_rate"] == 0:
            continue
        surge = app["offered_rate"] / app["admitted_rate"]
        for id, op in app["operators"].items():
            wanted = math.ceil(op["utilization"] * op["parallelism"] * surge / 0.7)
            if surge > 1.05 and wanted > op["parallelism"]:
                actions.append({"rescale": {"application": name, "operator": id, "parallelism": wanted}})
        if surge > 1.05:
            actions.append({"replan": {"application": name}})
    return actions


def episode(env: Environment, policy: Callable[[Json], list[Json]]) -> str:
    observation, _ = env.reset()
    total, truncated = 0.0, False
    while not truncated:
        observation, reward, _, truncated, _ = env.step(policy(observation))
        total += reward
    return f"return {total:.0f}, SLAs broken for {observation['totals']['sla_violation_s']:.0f} s"


if __name__ == "__main__":
    with Environment(sys.argv[1] if len(sys.argv) > 1 else "bundled:experiments/maritime.yaml") as env:
        print("nothing:  ", episode(env, lambda _: []))
        print("autoscale:", episode(env, autoscale))
