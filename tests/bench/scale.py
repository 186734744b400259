"""How the fluid fidelity's time and memory grow with the applications and the duration.

usage: scale.py [--applications N] [--write FOLDER] [SHAPE...]
"""
import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

BINARY = os.environ.get("MSCSIM_BINARY", Path(__file__).resolve().parents[2] / "build" / "mscsim")
SITES = [f"site{n}" for n in range(10)]
SHAPES = ["separate", "connected", "one-feed", "saturated", "short", "tangled", "longer"]
HOUR, DAY = 3600, 86400


def mesh(sites, bandwidth):
    return [{"between": [a, b], "bandwidth": bandwidth, "latency": "20ms"}
            for i, a in enumerate(sites) for b in sites[:i]]


def experiment(shape, applications, days=1):
    """Ten-operator pipelines that stay 1 to 12 hours, ten to a feed whose rate changes hourly.

    `connected` joins each to the next feed too, which makes one graph of them all. `one-feed` gives them all the same
    source, and does not adapt, since any pause would stop them all. `saturated` sends them over links too narrow for
    the middle of the day. `short` has a tenth of the nodes, so that most applications must wait.
    """
    draw = random.Random(7)
    feeds = [{"id": f"feed{n}", "site": SITES[n % 10],
              "rate": [[0, 100]] + [[hour * HOUR + draw.randrange(1, HOUR), draw.randint(50, 150)]
                                    for hour in range(24 * days)]}
             for n in range(1 if shape == "one-feed" else applications // 10)]
    jobs = []
    for n in range(applications):
        feed = feeds[n % len(feeds)]
        steps = [feed, {"id": "parse", "cost": 0.1}, {"id": "clean", "cost": 0.1}]
        steps += [{"id": f"step{k}", "params": {"job": n}, "cost": draw.randint(5, 20) / 100, "state": 1e6,
                   "selectivity": draw.choice([1, 1, 0.5])} for k in range(7)]
        edges = [{"from": a["id"], "to": b["id"]} for a, b in zip(steps, steps[1:])]
        if shape == "connected":
            other = feeds[(n + 1) % len(feeds)]
            steps += [other, {"id": "sample", "cost": 0.01, "selectivity": 0.1}]
            edges += [{"from": other["id"], "to": "sample"}, {"from": "sample", "to": "step0"}]
        if shape == "saturated":
            steps[-1]["site"] = SITES[(n + 1) % 10]
            for step in steps[3:]:
                step["selectivity"] = 1
        job = {"name": f"job{n}", "operators": steps, "edges": edges, "submit": draw.randrange(20 * HOUR)}
        job["stop"] = job["submit"] + draw.randrange(HOUR, 12 * HOUR) + (days - 1) * DAY
        jobs.append(job)
    bandwidth = 3000 * applications if shape == "saturated" else "10Gbps"
    nodes = max(1, applications // (100 if shape == "short" else 10))
    return {"version": 1, "duration": days * DAY, "workload": {"applications": jobs},
            "platform": {"capacity": 200, "restart": 5,
                         "sites": [{"name": name, "nodes": nodes} for name in SITES],
                         "links": mesh(SITES, bandwidth)},
            "controller": {"utilization": 0.7, "adaptation": "none" if shape == "one-feed" else "workflow",
                           "monitor": {"period": 60, "horizon": 1800}}}


def tangle(applications):
    """Two hours of random graphs with many joins, across three sites, on half of the nodes that they need."""
    sites = SITES[:3]
    graph = {"generate": {"size": 20, "similarity": 0, "weight": [0, "200kB"], "sites": sites}}
    arrivals = {"name": "job", "interval": 2 * HOUR / applications, "lifetime": HOUR, "graphs": [graph]}
    return {"version": 1, "duration": 2 * HOUR, "workload": {"arrivals": [arrivals]},
            "platform": {"capacity": 200, "links": mesh(sites, "1Gbps"),
                         "sites": [{"name": name, "nodes": max(1, applications // 12)} for name in sites]},
            "controller": {"admission": "best-effort"}}


def cost_of(*words):
    """CPU seconds and peak MiB. A fresh shell starts the program, so that this process's memory is not counted."""
    with tempfile.NamedTemporaryFile("r") as report:
        subprocess.run(["/usr/bin/time", "-f", "%U %S %M", "-o", report.name, BINARY, *words], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        user, system, kib = map(float, report.read().split())
    return user + system, kib / 1024


def compare(label, folder, name, small, large):
    """A short run's time is noisy, so it is the mean of three runs before the long one and three after."""
    paths = folder / f"{name}-small.json", folder / f"{name}-large.json"
    for path, content in zip(paths, (small, large)):
        path.write_text(json.dumps(content))
    order = [paths[0]] * 3 + [paths[1]] + [paths[0]] * 3
    costs = [cost_of("run", path, "--out", path.with_suffix("")) for path in order]
    seconds, mib = costs.pop(3)
    small_seconds, small_mib = map(statistics.fmean, zip(*costs))
    print(f"{label:<44} {small_seconds:6.2f} s {small_mib:5.0f} MiB  ->  {seconds:6.2f} s {mib:5.0f} MiB   "
          f"time x{seconds / small_seconds:.1f}, memory x{mib / small_mib:.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    parser.add_argument("--applications", type=int, default=10000)
    parser.add_argument("--write", type=Path, help="keep the experiments and their results here")
    options = parser.parse_args()
    many, few = options.applications, options.applications // 10
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.write or Path(scratch)
        folder.mkdir(exist_ok=True)
        for shape in options.shapes:
            if shape == "longer":
                pair = (experiment("separate", few // 2, days) for days in (2, 20))
                compare(f"longer: {few // 2} applications, 2 then 20 days", folder, shape, *pair)
                continue
            counts = (many // 200, many // 50) if shape == "tangled" else (few, many)
            pair = (tangle(count) if shape == "tangled" else experiment(shape, count) for count in counts)
            compare(f"{shape}: {counts[0]} then {counts[1]} applications", folder, shape, *pair)


if __name__ == "__main__":
    main()
