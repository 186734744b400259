"""Steps a second of a Python policy: PYTHONPATH=analysis python3 tests/bench/live.py"""
import os
import sys
import time
from pathlib import Path

from mscsim.live import Environment

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples"))
from policy import autoscale  # noqa: E402

EPISODES = 5


def cpu_seconds(process):
    """Of a process and its living descendants."""
    tasks = list(Path(f"/proc/{process}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) / 1e9
               + sum(map(cpu_seconds, (task / "children").read_text().split())) for task in tasks)


with Environment("bundled:experiments/maritime.yaml") as env:
    steps = wall = cpu = resets = 0
    for _ in range(EPISODES):
        began = time.perf_counter()
        observation, _ = env.reset()
        resets += time.perf_counter() - began
        cpu -= cpu_seconds(os.getpid())
        wall -= time.perf_counter()
        while not observation["ended"]:
            observation = env.step(autoscale(observation))[0]
            steps += 1
        wall += time.perf_counter()
        cpu += cpu_seconds(os.getpid())
print(f"{steps} steps: {steps / wall:.0f} a second; {steps / cpu:.0f} a CPU second, client and server together")
print(f"a reset takes {1000 * resets / EPISODES:.1f} ms")
