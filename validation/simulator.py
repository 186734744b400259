"""Runs mscsim on an experiment given as a dictionary."""
from __future__ import annotations

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

BINARY = Path(os.environ.get("MSCSIM_BINARY", Path(__file__).resolve().parent.parent / "build" / "mscsim"))


@dataclass
class Run:
    summary: dict[str, Any]
    rows: pd.DataFrame

    def series(self, application: str, metric: str) -> pd.Series:
        rows = self.rows[(self.rows["application"] == application) & (self.rows["metric"] == metric)]
        return rows.set_index("time_s")["value"]


def simulate(experiment: dict[str, Any]) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        path, out = Path(scratch, "experiment.json"), Path(scratch, "out")
        path.write_text(json.dumps(experiment))
        done = subprocess.run([BINARY, "run", path, "--out", out], capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"mscsim failed: {done.stderr}")
        return Run(json.loads((out / "summary.json").read_text()), pd.read_csv(out / "applications.csv"))


def percent_error(predicted: float, measured: float) -> str:
    return f"{100 * (predicted / measured - 1):+.1f} %"
