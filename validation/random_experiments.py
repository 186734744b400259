"""Seeded random experiments for comparing the two fidelities.

Up to three applications share three nodes and the links between them. They have forks, joins, filters, expansions,
replicas and shared prefixes, regular or Poisson arrivals, and constant or exponential service.
"""
from __future__ import annotations

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

SITES = "abc"


@dataclass
class Step:
    keys: dict[str, Any]
    input_rate: float
    inputs: list[Step] = field(default_factory=list)

    def output_rate(self) -> float:
        return self.input_rate * self.keys.get("selectivity", 1)

    def lineage(self) -> dict[str, Step]:
        """It and everything upstream, producers first."""
        upstream = {name: step for parent in self.inputs for name, step in parent.lineage().items()}
        return {**upstream, self.keys["id"]: self}


def draw_source(rng: random.Random, name: str) -> Step:
    rate = rng.uniform(20, 100)
    return Step({"id": name, "rate": rate, "site": rng.choice(SITES), "arrivals": rng.choice(("regular", "poisson"))},
                rate)


def draw_step(rng: random.Random, name: str, inputs: list[Step]) -> Step:
    keys = {"id": name, "site": inputs[0].keys["site"] if rng.random() < 0.6 else rng.choice(SITES),
            "cost": rng.uniform(0.2, 2), "service": rng.choice(("constant", "constant", "exponential")),
            "selectivity": rng.choice((1, 1, 1, rng.uniform(0.1, 1), rng.choice((1.5, 2, 3)))),
            "record_size": rng.uniform(200, 2000), "parallelism": rng.choice((1, 1, 1, 1, 1, 1, 2, 3))}
    return Step(keys, sum(parent.output_rate() for parent in inputs), inputs)


def draw_applications(rng: random.Random) -> list[list[Step]]:
    applications: list[list[Step]] = []
    for name in "xyz"[:rng.randint(1, 3)]:
        shares = applications and rng.random() < 0.3
        steps = list(rng.choice(applications[0][:3]).lineage().values()) if shares else [draw_source(rng, name)]
        for index in range(rng.randint(1, 4)):
            inputs = [steps[-1] if rng.random() < 0.75 else rng.choice(steps)]
            other = draw_source(rng, f"{name}{index}-in") if rng.random() < 0.5 else rng.choice(steps)
            if rng.random() < 0.2 and other is not inputs[0]:
                inputs.append(other)
            steps += [step for step in inputs if all(step is not known for known in steps)]
            steps.append(draw_step(rng, f"{name}{index}", inputs))
        applications.append(steps)
    return applications


def size_platform(rng: random.Random, steps: list[Step]) -> dict[str, Any]:
    """Scales the costs, and picks bandwidths, so that each node and link is between 10 % and 80 % used."""
    for site in SITES:
        here = [step for step in steps if step.inputs and step.keys["site"] == site]
        load, utilization = sum(step.input_rate * step.keys["cost"] for step in here), rng.uniform(0.1, 0.8)
        for step in here:
            step.keys["cost"] *= utilization / load
    traffic: Counter[tuple[str, str]] = Counter()
    for step in steps:
        for parent in step.inputs:
            record_size = parent.keys.get("record_size", 1000)
            traffic[parent.keys["site"], step.keys["site"]] += parent.output_rate() * record_size
    links = [{"between": [a, b], "latency": rng.uniform(0.0011, 0.002),
              "bandwidth": max(traffic[a, b], traffic[b, a], 1) / rng.uniform(0.1, 0.8)}
             for a, b in combinations(SITES, 2)]
    return {"capacity": 1, "links": links,
            "sites": [{"name": name, "nodes": 1, "lan": {"bandwidth": 1e12, "latency": 0}} for name in SITES]}


def as_application(name: str, steps: list[Step]) -> dict[str, Any]:
    return {"name": name, "operators": [step.keys for step in steps],
            "edges": [{"from": parent.keys["id"], "to": step.keys["id"]} for step in steps for parent in step.inputs]}


def random_experiment(seed: int, duration: float, overloaded: bool = False) -> dict[str, Any]:
    """With `overloaded`, each source's rate grows by a factor of 1 to 5 after the first second."""
    rng = random.Random(seed)
    applications = draw_applications(rng)
    steps = list({step.keys["id"]: step for application in applications for step in application}.values())
    platform = size_platform(rng, steps)
    for source in (step for step in steps if overloaded and not step.inputs):
        source.keys["rate"] = [[0, source.input_rate], [1, source.input_rate * rng.uniform(1, 5)]]
    return {"version": 1, "seed": seed, "duration": duration, "platform": platform,
            "workload": {"applications": [as_application(name, steps) for name, steps in zip("xyz", applications)]}}
