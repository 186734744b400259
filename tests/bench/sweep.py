"""The 360 runs of the TOC against GC study at one job and at two. It needs two idle cores."""
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 3


def time_sweep(jobs):
    """Wall-clock and CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([os.environ.get("MSCSIM_BINARY", ROOT / "build/mscsim"), "sweep", "--out", folder,
                        ROOT / "experiments/toc-vs-gc.yaml", "--jobs", str(jobs)], check=True, capture_output=True)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    rounds = [[time_sweep(jobs) for jobs in (1, 2)] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds)]
    for jobs, (wall, cpu) in enumerate(best, 1):
        print(f"--jobs {jobs}: {wall:.2f} s, with {cpu:.2f} s of CPU (best of {ROUNDS})")
    print(f"two jobs are {best[0][0] / best[1][0]:.2f} times as fast as one")
    if best[0][0] > 1.15 * best[0][1]:
        print("the machine is busy, so this ratio says little")


if __name__ == "__main__":
    main()
