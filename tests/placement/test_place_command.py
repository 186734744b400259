import json
import xml.etree.ElementTree as ElementTree

import pytest

ODD = 'a "b" \\n &amp; <c>'


@pytest.fixture
def experiment(tmp_path):
    """100 kB/s enter a filter of load 150, which passes on a hundredth."""
    operators = [{"id": "in", "rate": 100, "site": "a"}, {"id": ODD, "cost": 1.5, "selectivity": 0.01},
                 {"id": "out", "site": "b"}]
    path = tmp_path / "experiment.json"
    path.write_text(json.dumps({
        "duration": 10,
        "platform": {"capacity": 100, "sites": [{"name": "a", "nodes": 2}, {"name": "b", "nodes": 2}],
                     "links": [{"between": ["a", "b"], "bandwidth": "100Mbps", "latency": "20ms"}]},
        "workload": {"applications": [{"name": "job", "operators": operators,
                                       "edges": [{"from": "in", "to": ODD}, {"from": ODD, "to": "out"}]}]},
        "controller": {"clustering": "none", "objective": {"communication": 1}}}))
    return path


@pytest.mark.parametrize("algorithm", ["auto", "exhaustive", "astar", "hbfs", "greedy-lo"])
def test_a_filter_goes_beside_its_source(mscsim, experiment, algorithm):
    plan = json.loads(mscsim("place", experiment, "--algorithm", algorithm, "--json").stdout)
    replicas = plan["placement"][f"job/{ODD}"]["replicas"]
    assert [replica["site"] for replica in replicas] == ["a", "a"]
    assert sorted(replica["share"] for replica in replicas) == pytest.approx([1 / 3, 2 / 3])
    assert plan["costs"]["communication"] == pytest.approx(1000)
    assert plan["cost"] == pytest.approx(1000 / 101000)
    assert plan["proven"] == (algorithm != "greedy-lo")


def test_a_group_follows_its_pinned_member_and_leaves_other_groups_alone(mscsim, experiment):
    content = json.loads(experiment.read_text())
    job = content["workload"]["applications"][0]
    job["operators"][0]["group"] = "near"
    job["operators"][1]["group"] = job["operators"][2]["group"] = "far"
    experiment.write_text(json.dumps(content))
    plan = json.loads(mscsim("place", experiment, "--json").stdout)
    assert plan["placement"]["job/in"]["site"] == "a"
    assert [replica["site"] for replica in plan["placement"][f"job/{ODD}"]["replicas"]] == ["b", "b"]
    assert plan["costs"]["communication"] == pytest.approx(100000)


def test_each_replica_has_the_load_of_its_own_engine(mscsim, experiment):
    settings = ["platform.engines=[{name: quick}, {name: slow, efficiency: 0.5}]", "platform.sites.a.engines=[quick]",
                "platform.sites.b.engines=[slow]", "platform.sites.a.nodes=1", "platform.sites.b.nodes=4"]
    plan = json.loads(mscsim("place", experiment, "--json", *(f"--set={each}" for each in settings)).stdout)
    replicas = plan["placement"][f"job/{ODD}"]["replicas"]
    assert {replica["engine"] for replica in replicas} == {"quick", "slow"}
    for replica in replicas:
        assert replica["load"] == pytest.approx(replica["share"] * (150 if replica["engine"] == "quick" else 300))


def test_the_simulation_sends_what_the_plan_predicts(mscsim, experiment, tmp_path):
    baseline = ["--set", "controller.placement=round-robin"]
    plan = json.loads(mscsim("place", experiment, "--json", *baseline).stdout)
    mscsim("run", experiment, "--out", tmp_path / "out", *baseline)
    totals = json.loads((tmp_path / "out" / "summary.json").read_text())["totals"]
    assert plan["costs"]["communication"] > 1000
    assert totals["wan_bytes"] == pytest.approx(10 * plan["costs"]["communication"], rel=0.01)


def test_the_text_and_the_picture_show_the_plan(mscsim, experiment, tmp_path):
    text = mscsim("place", experiment, "--picture", tmp_path / "plan.svg").stdout
    assert "1 kB/s" in text and "auto examined" in text
    labels = [element.text for element in ElementTree.parse(tmp_path / "plan.svg").iterfind(".//{*}text")]
    assert {"a", "b", "in", "out", f"{ODD} ×2"} <= set(labels)


def test_an_infeasible_request_names_the_constraint(mscsim, experiment):
    done = mscsim("place", experiment, "--json", "--set", "workload.applications.job.sla={latency: 10ms}", status=2)
    assert "latency SLA: 'job/out'" in done.stderr
    assert json.loads(done.stdout)["feasible"] is False
    assert "capacity" in mscsim("place", experiment, "--set", "platform.capacity=30", status=2).stderr


@pytest.mark.parametrize("flags, words", [(["--algorithm", "astr"], "did you mean 'astar'"),
                                          (["--picture", "plan.gif"], ".svg"), (["--budget", "-1"], "budget")])
def test_bad_flags_are_refused(mscsim, experiment, flags, words):
    assert words in mscsim("place", experiment, *flags, status=2).stderr
