"""Compares mscsim with two 6-hour Flink 1.14 runs of the Phoebe project (dos-group/phoebe, Apache-2.0)."""
from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simulator import percent_error, simulate

RUNS = "data/cars/baseline"
WORKERS = (4, 12)
STEP_S = 5
SATURATED_LATENCY_S = 100  # Longer than any of the delays that its injected failures cause on their own.


def read_run(repository: Path, workers: int) -> pd.DataFrame:
    """Offered records a second, throughput and latency in seconds, every STEP_S."""
    def read(metric: str) -> pd.Series:
        rows = pd.read_csv(repository / RUNS / f"1_baseline_{workers}_{metric}.out", sep="|")
        values = pd.Series(rows["value"].to_numpy(), index=rows["timestamp"] - rows["timestamp"][0])
        return values[values.index % STEP_S == 0].ffill().fillna(0)

    return pd.DataFrame({"offered": read("workRate"), "throughput": read("thrRate"), "latency": read("latency") / 1000})


def profiled_capacity(repository: Path) -> float:
    """Records a second a worker: the line through 0 that best fits the separate profiling runs under backpressure."""
    profile = pd.read_csv(repository / "analytics/app/test/profiles2.csv").query("isBckPres == 1")
    return float((profile["scaleOut"] * profile["avgThr"]).sum() / (profile["scaleOut"] ** 2).sum())


def predict(measured: pd.DataFrame, workers: int, capacity: float) -> pd.DataFrame:
    """The job is one operator with a replica on each worker, fed by the measured offered rate."""
    times = measured.index.to_numpy()
    source = {"id": "cars", "rate": [[int(time), rate] for time, rate in measured["offered"].items()], "record_size": 1}
    job = {"name": "job", "operators": [source, {"id": "work", "cost": 1, "parallelism": workers}],
           "edges": [{"from": "cars", "to": "work"}]}
    run = simulate({"version": 1, "duration": int(times[-1]) + STEP_S, "workload": {"applications": [job]},
                    "platform": {"capacity": capacity, "sites": [{"name": "cluster", "nodes": workers}]},
                    "controller": {"admission": "best-effort", "clustering": "none", "pack": False}})
    rate, latency = run.series("job", "sink_rate"), run.series("job", "latency_s")
    return pd.DataFrame({"throughput": rate.groupby(level=0).last().reindex(times, method="ffill"),
                         "latency": np.interp(times, latency.index, latency)}, index=times)


def table_row(workers: int, basis: str, capacity: float, measured: pd.DataFrame, predicted: pd.DataFrame) -> str:
    rate, measured_rate = predicted["throughput"].mean(), measured["throughput"].mean()
    return (f"| {workers} | {basis} | {capacity:,.0f} | {measured_rate:,.0f} | {rate:,.0f} | "
            f"{percent_error(rate, measured_rate)} | {measured['latency'].max():,.0f} | "
            f"{predicted['latency'].max():,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a checkout of dos-group/phoebe")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    arguments = parser.parse_args()
    if not (arguments.repository / RUNS).is_dir():
        parser.error(f"{arguments.repository} has no folder {RUNS}; give a checkout of dos-group/phoebe")
    figure = Figure(figsize=(10, 5), layout="constrained")
    print("| Workers | Capacity from | Records/s a worker | Mean throughput: Flink | mscsim | Error "
          "| Peak latency, s: Flink | mscsim |\n|--:|---|--:|--:|--:|--:|--:|--:|")
    for workers, (rates, latencies) in zip(WORKERS, figure.subplots(len(WORKERS), 2, sharex=True)):
        measured = read_run(arguments.repository, workers)
        hours = measured.index / 3600
        rates.plot(hours, measured["offered"] / 1000, color="#cccccc", linewidth=0.8, label="offered")
        curves = [("Flink", "#444444", measured)]
        saturated = measured["throughput"][measured["latency"] > SATURATED_LATENCY_S].mean()
        for basis, colour, capacity in (("the profile", "#0072b2", profiled_capacity(arguments.repository)),
                                        ("the run itself", "#e69f00", saturated / workers)):
            predicted = predict(measured, workers, capacity)
            print(table_row(workers, basis, capacity, measured, predicted))
            curves.append((f"mscsim, capacity from {basis}", colour, predicted))
        for label, colour, curve in curves:
            rates.plot(hours, curve["throughput"] / 1000, color=colour, linewidth=1, label=label)
            latencies.plot(hours, curve["latency"], color=colour, linewidth=1)
        rates.set(title=f"{workers} workers", ylabel="Thousand records a second")
        latencies.set(title=f"{workers} workers", ylabel="Latency, s")
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    for axes in figure.axes[-2:]:
        axes.set_xlabel("Time, h")
    figure.axes[1].legend(*figure.axes[0].get_legend_handles_labels(), frameon=False, fontsize=8, loc="upper left")
    if arguments.plot:
        figure.savefig(arguments.plot, dpi=90)


if __name__ == "__main__":
    main()
