"""Runs the scenarios on a local Flink and writes what it did to a folder. Start it through validation/run."""
from __future__ import annotations

import argparse
import contextlib
import csv
import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Any, Iterator

from scenarios import CALIBRATION, CHAIN, SETTLE_S, STEPS, UNSEEN, Job, Scenario

HERE = Path(__file__).resolve().parent
WARM_UP = Scenario("warm-up", 2, 15, (Job("a", ((0, 20000),), CHAIN),))  # Gets Flink's own code compiled.
TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


def take_priority() -> None:
    """Keeps other programs off the cores, where that is allowed. Linux ranks sessions first, then their threads."""
    with contextlib.suppress(OSError):
        os.nice(-20)
        Path("/proc/self/autogroup").write_text("-20")


class Flink:
    """The process of Jobs.java."""

    def __init__(self, libraries: Path, classes: Path) -> None:
        command = ["java", "-Xmx1g", "-Djava.net.preferIPv4Stack=true", "--add-opens=java.base/java.util=ALL-UNNAMED",
                   "-cp", f"{libraries}/*:{classes}", "Jobs"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1,
                                        start_new_session=True, preexec_fn=take_priority)
        self.cores: list[int] = []
        self.job_url = ""

    def pin(self, count: int) -> None:
        self.cores = sorted(os.sched_getaffinity(0))[-count:]
        if len(self.cores) < count:
            sys.exit(f"the scenarios need {count} cores")
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), self.cores)

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / TICKS_A_SECOND

    def job_details(self) -> Any:
        """Flink's REST answer for the first job. Its metrics are those fetched at the previous request."""
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.job_url, timeout=10) as answer:
            return json.load(answer)

    def run(self, scenario: Scenario, burn: bool = True) -> Iterator[tuple[float, list[str]]]:
        """Yields the time and the counters of each sample."""
        assert self.process.stdin and self.process.stdout
        self.pin(scenario.cores)
        self.process.stdin.write("\n".join([*commands(scenario, burn), ""]))
        for line in self.process.stdout:
            word, *rest = line.split() or [""]
            if word == "started":
                self.job_url = f"http://127.0.0.1:{rest[0]}/jobs/{rest[1]}"
            elif word == "sample":
                yield int(rest[0]) / 1e9, sorted(rest[1:])
            elif word == "done":
                return
        sys.exit(f"Flink stopped during '{scenario.name}'; its messages are above")


def commands(scenario: Scenario, burn: bool) -> Iterator[str]:
    for job in scenario.jobs:
        for operator in job.operators():
            if operator.kind == "source":
                yield f"source {operator.id} " + " ".join(f"{time}:{rate}" for time, rate in job.rate)
            elif operator.kind == "sink":
                yield f"sink {operator.id} {operator.input}"
            else:
                burn_ms, selectivity = STEPS[operator.kind]
                yield f"step {operator.id} {operator.input} {burn_ms if burn else 0} {selectivity}"
        yield "submit"
    yield f"run {scenario.seconds}"


def record(flink: Flink, scenario: Scenario, folder: Path) -> None:
    """Counters are cumulative. `age_s` sums, over an operator's records, the time since they were offered."""
    rows = [("time_s", "operator", "records", "cpu_s", "age_s")]
    busy: list[dict[str, Any]] = []
    first_cpu_s = None
    for index, (time, counters) in enumerate(flink.run(scenario)):
        first_cpu_s = flink.cpu_s() if first_cpu_s is None else first_cpu_s
        rows.append((f"{time:.3f}", "jvm", "", f"{flink.cpu_s() - first_cpu_s:.2f}", ""))
        for name, records, cpu_ns, age_ns in (counter.split(":") for counter in counters):
            rows.append((f"{time:.3f}", name, records, f"{int(cpu_ns) / 1e9:.4f}", f"{int(age_ns) / 1e9:.2f}"))
        if scenario is CALIBRATION and index / 2 in (SETTLE_S - 2, SETTLE_S, scenario.seconds - 1):
            busy.append({vertex["name"]: vertex["metrics"] for vertex in flink.job_details()["vertices"]})
        elif scenario is CALIBRATION and index / 2 == scenario.seconds - 3:
            flink.job_details()
    with (folder / f"{scenario.name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    if busy:
        (folder / "calibration-rest.json").write_text(json.dumps(busy[1:], indent=1) + "\n")


def describe_machine(libraries: Path) -> dict[str, Any]:
    java = subprocess.run(["java", "--version"], capture_output=True, text=True, check=True).stdout.splitlines()[0]
    models = [line.partition(":")[2].strip() for line in Path("/proc/cpuinfo").read_text().splitlines()
              if line.startswith("model name")]
    return {"version": 1, "flink": next(libraries.glob("flink-dist-*.jar")).stem.removeprefix("flink-dist-"),
            "java": java, "cpu": models[0] if models else os.uname().machine, "cores": os.cpu_count()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, help="the lib folder of Flink")
    parser.add_argument("classes", type=Path, help="where Jobs.java was compiled to")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    flink = Flink(arguments.libraries, arguments.classes)
    try:
        for _ in flink.run(WARM_UP, burn=False):
            pass
        for scenario in (CALIBRATION, *UNSEEN):
            print(f"{scenario.name}: {scenario.seconds:g} s", file=sys.stderr, flush=True)
            record(flink, scenario, arguments.out)
    finally:
        flink.process.terminate()
        flink.process.wait()
    (arguments.out / "machine.json").write_text(json.dumps(describe_machine(arguments.libraries), indent=1) + "\n")


if __name__ == "__main__":
    main()
