import json
import random

import pytest

ALGORITHMS = ["fast", "best", "exact", "metis", "toc", "gc", "none"]


def static_graph(loads, edges, **keys):
    return {"operators": [{"id": name, "load": load} for name, load in loads.items()],
            "edges": [{"from": a, "to": b, "weight": weight} for a, b, weight in edges], **keys}


def random_graph(size, seed, load):
    rng = random.Random(seed)
    edges = [(f"o{parent}", f"o{child}", rng.uniform(0, 2))
             for child in range(1, size) for parent in sorted({rng.randrange(child), rng.randrange(child)})]
    return static_graph({f"o{i}": load(rng) for i in range(size)}, edges, capacity=100)


CHAIN = static_graph({"a": 60, "b": 40, "c": 30}, [("a", "b", 5), ("b", "c", 2)], capacity=100)


@pytest.fixture
def cluster(mscsim, tmp_path):
    def run(graph, *flags, **options):
        path = tmp_path / "graph.json"
        path.write_text(json.dumps(graph))
        return mscsim("cluster", path, *flags, **options)
    return run


@pytest.fixture
def answer(cluster):
    return lambda graph, *flags: json.loads(cluster(graph, "--json", *flags).stdout)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_cost_and_value_add_up_and_nodes_hold_their_clusters(answer, algorithm):
    graph = random_graph(40, 1, lambda rng: rng.uniform(1, 30))
    result = answer(graph, "--algorithm", algorithm, "--utilization", 0.8, "--budget", 20000)
    home = {name: index for index, members in enumerate(result["clusters"]) for name in members}
    assert result["cost"] == pytest.approx(sum(e["weight"] for e in graph["edges"] if home[e["from"]] != home[e["to"]]))
    assert result["cost"] + result["value"] == pytest.approx(sum(e["weight"] for e in graph["edges"]))
    used = [0] * result["nodes"]
    for operator in graph["operators"]:
        used[result["cluster_nodes"][home[operator["id"]]]] += operator["load"]
    assert 0 < min(used) and max(used) <= 80


def test_text_names_the_clusters_and_the_figures(cluster):
    lines = [line.split() for line in cluster(CHAIN).stdout.splitlines()]
    assert lines[1:3] == [["0", "0", "100", "a,", "b"], ["1", "1", "30", "c"]]
    assert ["cost", "2", "bytes/s", "between", "clusters", "(proven", "optimal)"] in lines


def test_the_flag_overrides_the_capacity_of_the_file(answer):
    assert answer(CHAIN, "--capacity", 130)["clusters"] == [["a", "b", "c"]]


@pytest.mark.parametrize("split, loads, cost", [("fill", [50, 300, 300, 300], 650e3), ("even", [237.5] * 4, 712.5e3)])
def test_a_graph_with_rates_is_split_at_its_first_rates(answer, split, loads, cost):
    graph = {"operators": [{"id": "in", "rate": [[10, 950], [20, 1]], "record_size": "1kB"}, {"id": "work", "cost": 1}],
             "edges": [{"from": "in", "to": "work"}]}
    result = answer(graph, "--capacity", 300, "--split", split)
    assert (sorted(result["cluster_loads"]), result["cost"], result["nodes"]) == (loads, cost, 4)
    assert sorted(sum(result["clusters"], [])) == ["in", "work#0", "work#1", "work#2", "work#3"]


def test_names_stay_text_and_never_collide_with_a_replica(answer):
    result = answer(static_graph({"a": 150, "a#0": 1, 'é"\\': 1}, [("a", "a#0", 1), ("a", 'é"\\', 1)], capacity=100))
    assert sorted(sum(result["clusters"], [])) == ["a##0", "a##1", "a#0", 'é"\\']


@pytest.mark.parametrize("pin", ["site", "engine"])
def test_different_pins_share_neither_cluster_nor_node(answer, pin):
    first, middle, last = CHAIN["operators"]
    result = answer({**CHAIN, "operators": [{**first, pin: "x"}, middle, {**last, pin: "y"}]}, "--capacity", 1000)
    assert (result["clusters"], result["nodes"]) == ([["a", "b"], ["c"]], 2)


def test_an_operator_that_cannot_be_split_is_warned_of(cluster):
    graph = {"capacity": 1, "operators": [{"id": "a", "rate": 5, "cost": 1, "max_replicas": 1}], "edges": []}
    assert "'a' has a load of 5, above the capacity of 1" in cluster(graph).stderr


def test_exact_says_when_it_has_no_proof(cluster):
    done = cluster(random_graph(100, 2, lambda rng: 10), "--algorithm", "exact", "--budget", 10000, "--json")
    result = json.loads(done.stdout)
    assert not result["optimal"] and 0 < result["cost_lower_bound"] < result["cost"]
    assert "not proven optimal" in done.stderr


@pytest.mark.parametrize("seed", range(4))
def test_metis_keeps_quiet_on_lopsided_loads(cluster, seed):
    graph = random_graph(300, seed, lambda rng: rng.choice([0, 0, 99]))
    done = cluster(graph, "--algorithm", "metis", "--json")
    assert done.stderr == "" and max(json.loads(done.stdout)["cluster_loads"]) <= 100


@pytest.mark.parametrize("flags, message", [
    (["--algorithm", "fsat"], "did you mean 'fast'?"), (["--split", "evn"], "did you mean 'even'?"),
    (["--capacity", "0"], "--capacity"), (["--capacity", "nan"], "--capacity"), (["--capacity", "inf"], "--capacity"),
    (["--utilization", "70"], "--utilization"), (["--budget=-1"], "--budget"), (["--threads", "0"], "--threads"),
    (["--seed=-1"], "--seed"),
])
def test_bad_flags_are_refused(cluster, flags, message):
    assert message in cluster(CHAIN, *flags, status=2).stderr


def test_a_missing_capacity_and_a_huge_split_are_refused(cluster):
    assert "pass --capacity" in cluster(static_graph({"a": 1}, []), status=2).stderr
    heavy = static_graph({name: 1e6 for name in "abcdefg"}, [(a, b, 1) for a, b in zip("abcdef", "bcdefg")], capacity=1)
    assert "streams between replicas" in cluster(heavy, status=2).stderr
