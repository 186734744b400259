import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

NODES = {"find": "lowest", "key": "platform.sites.a.nodes", "from": 1, "to": 20}


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def stuck(study, binary):
    """A sweep that has made its first run, and the process of its second, which would take hours."""
    study.write(axes={"kind": {"cases": {"first": {}, "endless": study.ENDLESS, "last": {"duration": "20s"}}}})
    sweep = subprocess.Popen([binary, "sweep", study.file, "--out", study.out, "--jobs", "1"], start_new_session=True)

    def workers():
        stats = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            try:
                stats.append((int(path.parent.name), int(path.read_text().rpartition(")")[2].split()[1])))
            except OSError:
                continue
        return [process for process, parent in stats if parent == sweep.pid]

    try:
        until(study.records)
        yield sweep, until(workers)[0]
    finally:
        sweep.kill()
        sweep.wait(120)


def test_a_grid_has_a_row_a_run_at_any_number_of_jobs(study):
    study.write(axes={"workload.rate_scale": [1, 2], "duration": {"from": "10s", "to": "1min", "step": "20s"}},
                repeats=2)
    assert "12 runs: 2 rate_scale x 3 duration x 2 repeats" in study.sweep("--dry-run").stdout
    assert not study.out.exists()
    study.sweep("--jobs", 1)
    expected = [(scale, seconds, seed) for scale in (1, 2) for seconds in (10, 30, 50) for seed in (5, 6)]
    assert [tuple(int(row[key]) for key in ("rate_scale", "duration", "seed")) for row in study.rows()] == expected
    assert [float(row["work"]) for row in study.rows()] == [300 * scale * seconds for scale, seconds, _ in expected]
    study.sweep("--jobs", 5, out=study.folder / "other")
    assert study.untimed() == study.untimed(study.folder / "other")


def test_a_row_equals_the_run_made_alone(study):
    graph = {"name": "job", "generate": {"size": 30}}
    study.write(set={"workload.applications.job": graph}, axes={"controller.clustering": ["toc", "gc"]}, repeats=2,
                keep="folder", columns=["applications.*.work"])
    study.sweep()
    toc_1, toc_2, gc_1, gc_2 = study.rows()
    assert toc_1["load"] == gc_1["load"] != toc_2["load"] == gc_2["load"]
    study.mscsim("run", study.folder / "base.yaml", "--out", study.folder / "alone", "--seed", 6,
                 "--set", "controller.clustering=gc", "--set", f"workload.applications.job={json.dumps(graph)}")
    alone = (study.folder / "alone/summary.json").read_text()
    assert (study.out / gc_2["folder"] / "summary.json").read_text() == alone
    assert float(gc_2["cost"]) == json.loads(alone)["plan"]["cost"]
    assert float(gc_2["applications.job.work"]) == json.loads(alone)["applications"]["job"]["work"]


def test_labels_stay_text(study):
    study.write(axes={"=kind": {"cases": {"=1+1": {}, 'a,"b"': {}, "-2": {}}}})
    study.sweep()
    assert [row["'=kind"] for row in study.rows()] == ["'=1+1", 'a,"b"', "-2"]


def test_only_what_is_missing_or_out_of_date_is_made(study):
    study.write(axes={"workload.rate_scale": [1, 2]})
    assert study.runs_made() == 2
    study.set_platform(nodes=64, comment="a remark")
    assert study.runs_made() == 0 and not (study.out / "earlier").exists()
    study.write(axes={"workload.rate_scale": [3, 1, 2]}, repeats=2)
    assert study.runs_made() == 4
    next(study.out.glob("runs/*.json")).write_text('{"version": 1, "sta')
    assert study.runs_made() == 1
    before = study.rows()
    study.mscsim("report", study.out)
    study.set_platform(nodes=5)
    assert study.runs_made() == 6
    assert [row["never_started"] for row in study.rows()] == ["1", "1", "0", "0", "1", "1"]
    assert study.rows(out=study.out / "earlier/2") == before
    assert (study.out / "earlier/2/report.html").exists() and not (study.out / "report.html").exists()
    base = study.folder / "base.yaml"
    base.write_text(base.read_text().replace("cost: 3", "cost: 1"))
    assert study.runs_made() == 6


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_leaves_no_process_and_resumes(study, stuck, how):
    sweep, worker = stuck
    assert "another sweep" in study.sweep(status=2).stderr
    os.killpg(sweep.pid, how) if how == signal.SIGINT else sweep.kill()
    assert sweep.wait(120) == (1 if how == signal.SIGINT else -how)
    until(lambda: not is_alive(worker))
    assert len(study.records()) == 1 and not json.loads((study.out / "sweep.json").read_text())["complete"]
    study.file.write_text(study.file.read_text().replace("1000h", "1s"))
    assert study.runs_made() == 2
    assert [row["status"] for row in study.rows()] == ["ok"] * 3


def test_a_crash_is_recorded_and_the_rest_go_on(study, stuck):
    sweep, worker = stuck
    os.kill(worker, signal.SIGABRT)
    assert sweep.wait(120) == 1
    assert [(row["status"], row["work"]) for row in study.rows()] == [("ok", "3000"), ("crashed", ""), ("ok", "6000")]
    assert study.runs_made(status=1) == 0
    assert study.runs_made("--retry", "--timeout", "0.1s", status=1) == 1
    assert study.rows()[1]["status"] == "timeout"
    assert study.runs_made("--timeout", "0.1s", status=1) == 0
    assert study.runs_made("--timeout", "0.2s", status=1) == 1


def test_a_search_finds_the_fewest_nodes(study):
    study.write(axes={"workload.rate_scale": [0.3, 1, 2.5, 6.6, 7]}, search=NODES)
    assert "rate_scale=2.5: the lowest nodes that passes is 8" in study.sweep().stdout
    assert [(row["nodes"], row["status"]) for row in study.rows("search.csv")] == [
        ("1", "limit"), ("3", "found"), ("8", "found"), ("20", "found"), ("", "none")]
    assert len(study.rows()) <= 5 * 5 and study.runs_made() == 0


def test_a_search_finds_the_highest_rate(study):
    study.set_platform(nodes=4)
    study.write(set={"controller.admission": "best-effort"},
                search={"find": "highest", "key": "workload.rate_scale", "from": 0.1, "to": 9, "step": 0.01,
                        "require": {"applications.*.backlog_records": {"max": 0}}})
    study.sweep()
    assert study.rows("search.csv")[0]["rate_scale"] == "1.33"


def test_a_failed_run_leaves_a_search_without_an_answer(study):
    study.write(set=study.ENDLESS, search=NODES, timeout="0.05s")
    assert "unknown" in study.sweep(status=1).stdout
    assert [(row["nodes"], row["status"]) for row in study.rows("search.csv")] == [("", "failed")]


@pytest.mark.parametrize("text, complaint", [
    ("axes: {controller.clustering: [toc,\n  gcc]}", "sweep.yaml:3:3: unknown clustering 'gcc'"),
    ("axes: {controller.clusterin: [toc]}", "did you mean 'clustering'"),
    ("axes: {duration: []}", "has no values"),
    ("axes: {duration: 5}", "goes under 'set'"),
    ("axes: {duration: [5, 5]}", "twice"),
    ("axes: {duration: [5], again: {key: duration, values: [6]}}", "both set duration"),
    ("axes: {cost: {key: duration, values: [6]}}", "has a column 'cost' already"),
    ("axes: {seed: [1, 2]}", "chooses the seeds"),
    ("axes: {duration: {from: 9, to: 1}}", "swap them"),
    ("axes: {duration: {from: 1, to: 1e15}}", "more than 200000 runs"),
    ("axes: {duration: {from: 1, to: 1000}}\nrepeats: 1000", "more than 200000 runs"),
    ("repeat: 3", "did you mean 'repeats'"),
    ("axes: {duration: [5]}\nfigures: [{name: f, x: duration, y: node_second}]", "did you mean 'node_seconds'"),
    ("axes: {duration: [5]}\nfigures: [{name: ../f, x: duration, y: work}]", "leave out slashes"),
    ("search: {find: lowest, key: duration, values: [9, 1]}", "must rise"),
    ("search: {find: lowest, key: duration, values: [2min, 90s]}", "must rise"),
    (f"set: {{workload.applications.job.sla: null}}\nsearch: {json.dumps(NODES)}", "no application has an 'sla'"),
])
def test_a_mistake_is_found_before_any_run(study, text, complaint):
    study.write(text)
    for errors in (study.sweep(status=2).stderr, study.mscsim("check", study.file, status=2).stderr):
        assert complaint in errors and "sweep.yaml:" in errors
    assert not study.out.exists()


@pytest.mark.parametrize("words", ["--jobs=0", "--repeats=0", "--seed=-1", "--timeout=soon", "--executor=pbs",
                                   "--partition=batch", "--set=duration=3"])
def test_bad_flags_are_refused(study, words):
    study.write(axes={"duration": [5]})
    assert words[2:].split("=")[0] in study.sweep(words, status=2).stderr


def test_a_folder_of_other_things_is_left_alone(study):
    study.write()
    assert "something other than a sweep" in study.sweep(out=study.folder, status=2).stderr


@pytest.mark.parametrize("name", ["dynamic", "clusterings", "toc-vs-gc-graphs"])
def test_the_large_studies_run_in_small(study, root, name):
    sweep = root / f"experiments/{name}.yaml"
    small = ["duration=3min", "warmup=0"] if name == "dynamic" else ["controller.clustering_budget=100"]
    study.mscsim("sweep", sweep, "--out", study.out, "--repeats", 1, *(f"--set={each}" for each in small))
    assert study.rows() and all(float(row["work"]) > 0 for row in study.rows())
