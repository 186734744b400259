import csv
import json

import pytest


class Study:
    """A folder with a base experiment, and the sweeps that a test writes beside it."""

    def __init__(self, folder, mscsim):
        self.folder, self.mscsim = folder, mscsim
        self.out = folder / "out"
        self.file = folder / "sweep.yaml"
        self.set_platform(nodes=64)
        # 100 records a second at 3 units each, on nodes of 100: three nodes for each unit of rate_scale.
        (folder / "base.yaml").write_text("""
duration: 10s
seed: 5
platform: platform.yaml
workload:
  applications:
    - name: job
      sla: {latency: 1s}
      operators: [{id: source, rate: 100}, {id: map, cost: 3}]
      edges: [{from: source, to: map}]
""")

    def set_platform(self, nodes, comment=""):
        text = f"# {comment}\ncapacity: 100\nsites: [{{name: a, nodes: {nodes}}}]\n"
        (self.folder / "platform.yaml").write_text(text)

    def write(self, text="", **keys):
        self.file.write_text(f"base: base.yaml\n{text}\n" + "".join(f"{k}: {json.dumps(v)}\n" for k, v in keys.items()))

    def sweep(self, *words, out=None, status=0):
        return self.mscsim("sweep", self.file, "--out", out or self.out, *words, status=status)

    def rows(self, name="runs.csv", out=None):
        with open((out or self.out) / name, newline="") as table:
            return list(csv.DictReader(table))

    def untimed(self, out=None):
        return [{k: v for k, v in row.items() if not k.endswith("_time_s")} for row in self.rows(out=out)]

    def records(self):
        return {path.name: path.stat().st_mtime_ns for path in self.out.glob("runs/*.json")}

    def runs_made(self, *words, status=0):
        before = self.records()
        self.sweep(*words, status=status)
        return len(self.records().items() - before.items())

    #: Changes that make a run last for hours.
    ENDLESS = {"fidelity": "records", "duration": "1000h"}


@pytest.fixture
def study(tmp_path, mscsim):
    folder = tmp_path / "it's 100%a"
    folder.mkdir()
    return Study(folder, mscsim)
