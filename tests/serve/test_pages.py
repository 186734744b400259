"""The report and the live page, in headless Chromium. Every test also ends with no console error or outside request."""
import contextlib
import csv
import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1200,1000"]
PATIENCE_S = float(os.environ.get("MSCSIM_PATIENCE", 90))
TABS = ["Overview", "Applications", "Dataflow", "Decisions", "Cost model"]


class Page:
    """Reads go through scripts, since the page may replace an element between finding it and using it."""

    def __init__(self, driver):
        self.driver = driver
        self.script = driver.execute_script
        self.opened = []
        self.refusals = 0  # Chromium logs each answer of 400 as an error.

    def open(self, url):
        self.opened.append(url)
        self.driver.get(url)
        self.until(lambda: self.script("return document.body.dataset.ready"))

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE_S, 0.05).until(lambda _: condition())

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".filter(e => !e.closest('[hidden]')).map(e => e.textContent)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def rows(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0] + ' tbody tr')]"
                           ".map(row => [...row.cells].map(cell => cell.textContent))", selector)

    def shows(self, selector, words):
        with contextlib.suppress(TimeoutException):
            self.until(lambda: words in self.text(selector))
            return
        assert words in self.text(selector)

    def find(self, selector, label=None):
        return self.until(lambda: self.script(
            "return [...document.querySelectorAll(arguments[0])].find(e => e.checkVisibility()"
            " && (arguments[1] === null || e.textContent === arguments[1]))", selector, label))

    def press(self, label):
        self.find("button", label).click()

    def point(self, selector):
        ActionChains(self.driver, duration=0).click(self.find(selector)).perform()

    def type(self, name, text):
        self.find(f"[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.TAB)

    def choose(self, name, value):
        Select(self.find(f"[name={name}]")).select_by_value(value)

    def slide(self, time):
        self.script("time.value = arguments[0]; time.dispatchEvent(new Event('input'))", time)

    def line(self, title, label):
        """The points of a chart's line."""
        return self.script("return Chart.getChart(arguments[0]).data.datasets.find(set => set.label === arguments[1])"
                           ".data.map(point => [point.x, point.y])", self.find(f"[data-chart={title}] canvas"), label)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = os.environ.get("MSCSIM_CHROMIUM") or shutil.which("chromium")
    for flag in [*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    driver.get("about:blank")
    driver.get_log("performance")
    yield driver
    driver.quit()


@pytest.fixture
def page(driver, serve):
    """It comes after `serve`, so that the page is left before its server ends."""
    page = Page(driver)
    driver.get_log("browser")
    yield page
    driver.get("about:blank")
    errors = [entry["message"] for entry in driver.get_log("browser") if entry["level"] == "SEVERE"]
    events = [json.loads(entry["message"])["message"] for entry in driver.get_log("performance")]
    asked = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert asked >= set(page.opened)
    assert [url for url in asked if not url.startswith((*page.opened, "data:", "chrome:"))] == []
    assert len(errors) == page.refusals and all("status of 400" in error for error in errors), errors


@pytest.fixture
def report(page, mscsim, saved, tmp_path):
    def open_report(file, command="run"):
        mscsim(command, saved(file), "--out", tmp_path / "out")
        mscsim("report", tmp_path / "out")
        # It must need nothing that lies beside it.
        page.open((tmp_path / "out" / "report.html").rename(tmp_path / "alone.html").as_uri())
    return open_report


def test_the_slider_shows_each_moment_of_a_move(page, report, experiment):
    experiment["events"] = [{"at": 100, "move": {"application": "job", "operator": "count", "site": "west"}}]
    report(experiment)
    # The pause lasts 45 s, and the backlog then drains in 45 s more; latency is over 2 s for all but 4 s of that.
    assert page.texts(".tile strong")[::3] == ["1 of 1 broken", "1 migration"]
    assert "job, 86.1 s" in page.text("[data-tile=SLAs]")
    page.slide(50)
    assert page.texts(".node .caption") == ["east", "east"]
    assert page.rows("#running") == [["job", "running", "100/s", "5 ms"]]
    assert "CPU 50 %" in page.text("[data-site=east]")
    page.slide(120)
    assert page.rows("#running") == [["job", "paused", "0/s", "20 s"]]
    assert "12.5 MB/s · 100 %" in page.text(".link")
    page.find("#time").send_keys(Keys.END)
    assert (page.text("#clock"), page.texts(".node .caption")) == ("0:16:40", ["east", "west"])
    page.press("‹")
    assert page.text("#clock") == "0:02:25"
    # Whatever the chart's intervals, the area under a rate is the records: all were admitted in the end.
    admitted = page.line("Throughput", "admitted")
    assert sum(rate for _, rate in admitted) * 1000 / len(admitted) == pytest.approx(100 * 1000)
    assert max(latency for _, latency in page.line("Latency", "job")) == pytest.approx(45.04, abs=0.05)
    page.press("Decisions")
    assert "paused 45 s (estimated 45 s); 500 MB sent" in page.text("#log")


def test_the_report_marks_sharing_and_replicas_and_gives_each_adaptations_reason(page, report, experiment):
    job = experiment["workload"]["applications"][0]
    job["operators"][0]["rate"] = [[0, 100], [200, 300]]
    job["operators"][1]["state"] = "1MB"
    experiment["workload"]["applications"].append({**job, "name": "twin"})
    experiment["controller"] = {"adaptation": "workload", "policy": {"cooldown": 10}}
    report(experiment)
    assert "sharing saved 50 % of the work" in page.text("[data-tile=Cost]")
    assert page.text("[data-tile=Bottleneck] strong") == "Node east/0"
    page.slide(900)
    assert page.texts(".pill.shared") == ["2", "2"] and page.texts(".pill.replicas")[0] in ("×2", "×3")
    page.choose("colour", "engine")
    assert page.texts(".node .caption") == ["default", "default"]
    page.point(".node[data-id='1']")
    assert "job, twin" in page.text(".details")
    page.press("Decisions")
    _, verdict, _, reason, _, current, new, migration, *_ = page.rows("#adaptations")[0]
    assert (verdict, reason) == ("taken", "falls behind by 33 % of its records")
    assert float(new) + float(migration) < float(current)
    page.press("Cost model")
    assert "Migration pause" in page.texts("#accuracy h2")


def test_names_stay_text_in_every_view(page, report, serve, experiment):
    names = {"job": "</script><script>window.ran=1</script>", "count": "=1+1", "read": "__proto__",
             "east": "<img src=x onerror=ran=1>", "west": "'a\",b"}
    experiment["events"] = [{"at": 100, "move": {"application": "job", "operator": "count", "site": "west"}}]
    text = json.dumps(experiment)
    for plain, odd in names.items():
        text = text.replace(f'"{plain}"', json.dumps(odd))
    experiment = {**json.loads(text), "name": "<b>@SCRIPTS@"}
    session = serve(experiment)
    session.step(until=500)
    for live in (False, True):
        page.open(session.url) if live else report(experiment)
        page.slide(400)
        assert (page.text("h1"), page.texts(".node .label")) == ("<b>@SCRIPTS@", ["__proto__", "=1+1"])
        assert page.texts(".dataflow .swatch") == [names["east"], names["west"]]
        assert page.rows("#running")[0][:3] == [names["job"], "running", "100/s"]
        for tab in TABS:
            page.press(tab)
        assert page.rows("#log")[0][2] == f"{names['job']}/=1+1"
        assert page.script("return [window.ran, document.querySelector('img, h1 b, main script')]") == [None, None]


def test_a_thousand_applications_stay_a_page_of_rows_and_a_graph_that_can_be_read(page, report, experiment):
    experiment["platform"]["sites"][0]["nodes"] = 300
    experiment["workload"]["applications"] = [
        {"name": f"app-{n}", "submit": n / 2, "sla": {"latency": 10}, "edges": [{"from": "in", "to": "out"}],
         "operators": [{"id": "in", "rate": 1, "site": "east"}, {"id": "out", "cost": 1, "params": {"n": n}}]}
        for n in range(1000)]
    report(experiment)
    page.slide(900)
    assert page.text("[data-tile=SLAs] strong") == "All 1,000 met"
    assert page.script("return document.querySelectorAll('main *').length") < 2000
    assert page.line("Throughput", "offered")[-1][1] == pytest.approx(1000)
    page.press("Applications")
    page.find("#applications input").send_keys("app-777")
    page.find("#applications tbody tr").click()
    page.press("Dataflow")
    assert page.texts(".node .label") == ["in", "out"] and "1,001 operators run" in page.text(".dataflow")


def test_a_sweeps_report_has_students_intervals_and_paired_differences(page, report, experiment, tmp_path):
    experiment["workload"]["arrivals"] = [{"interval": 100, "lifetime": 50, "graphs": [
        {"operators": [{"id": "in", "rate": 10, "cost": 1, "share": False}]}]}]
    report({"base": experiment, "repeats": 4, "axes": {
        "size": {"cases": {"<small>": {}, "=large": {"workload.rate_scale": 1.5}}},
        "platform.restart": [1, 2, 3]}}, "sweep")
    with open(tmp_path / "out" / "runs.csv") as file:
        work = [float(row["work"]) for row in csv.DictReader(file) if row["restart"] == "1"]

    def interval(values):
        mean = sum(values) / 4
        # Student's t for 95 % and three degrees of freedom, from the tables.
        return {"count": 4, "mean": mean, "margin": 3.182446 * (sum((v - mean) ** 2 for v in values) / 3 / 4) ** 0.5}

    def plotted(line):
        return page.script("return comparison.charts[0].data.datasets[arguments[0]].figures[0]", line)
    page.choose("add", "work")
    assert plotted(0) == pytest.approx(interval(work[:4]))
    page.choose("mode", "difference")
    assert plotted(1) == pytest.approx(interval([large - small for small, large in zip(work[:4], work[4:])]))
    page.choose("along", "0")
    page.choose("metric", "work")
    rows = page.rows("#variants")
    assert (rows[0][0], rows[3][0], rows[3][-1]) == ("<small>", "=large", "50 %")
    assert page.script("return [1, 2, 9, 30].map(studentCritical95)") == \
        pytest.approx([12.706205, 4.302653, 2.262157, 2.042272])


def test_a_workflow_is_designed_compared_and_deployed(page, session):
    page.open(session.url)
    page.press("Designer")
    page.type("name", "<mine>")
    page.press("Add source")
    page.type("rate", "150")
    page.choose("site", "west")
    page.point("#workflow .zoom button:last-child")
    page.press("Add operator")
    page.type("id", "=parse")
    page.type("cost", "1")
    page.press("Add source")
    page.type("id", "sink")
    port, sink = page.find("#workflow [data-id='=parse'] .port"), page.find("#workflow [data-id=sink]")
    ActionChains(page.driver, duration=0).drag_and_drop(port, sink).perform()
    page.until(lambda: len(page.texts("#workflow .edge")) == 2)
    page.point("#workflow [data-id=source]")
    page.choose("input", "sink")
    page.shows("#workflow .message", "would close a cycle")

    page.press("Compare plans")
    page.until(lambda: page.texts(".plan h2") == ["auto", "greedy", "round-robin"])
    page.shows("[data-algorithm=auto] .pill.replicas", "×2")
    assert page.texts("[data-algorithm=auto] .caption")[0] == "west"
    costs = [float(cost) for cost in page.texts(".plan dd:first-of-type")]
    assert ["cheapest" in header for header in page.texts(".plan header")] == [cost == min(costs) for cost in costs]
    page.find("[data-algorithm=greedy] header button").click()
    page.shows("#workflow .message", "<mine> is deployed by greedy")
    page.press("Step")
    page.shows("#clock", "0:00:10")
    assert session.summary()["applications"]["<mine>"]["sinks"] == {"sink": pytest.approx(1500)}
    assert "placement: greedy" in session.export()
    page.refusals = 1
    page.find("#deploy").click()
    page.shows("#workflow .message.bad", "<mine>")


def test_a_pasted_plan_is_imported_and_survives_a_reload(page, session):
    page.open(session.url)
    page.press("Designer")
    page.press("Paste a job plan…")
    page.find("[name=plan]").send_keys("digraph { a -> b; a -> c }")
    page.press("Import")
    page.shows("#workflow .message", "Imported 3 operators")
    page.press("Clear")
    page.press("Undo")
    page.open(session.url)
    page.press("Designer")
    assert page.texts("#workflow .node .label") == ["a", "b", "c"]
    page.find("#deploy").click()
    page.shows("#workflow .message", "plan is deployed")
    assert len(session.summary()["applications"]) == 2


def test_operators_are_seen_to_migrate_after_a_failure(page, serve, experiment):
    experiment["duration"] = 1e6
    del experiment["workload"]["applications"][0]["operators"][0]["site"]
    session = serve(experiment)
    page.open(session.url)
    [first] = set(page.texts(".node .caption"))
    [other] = {"east", "west"} - {first}
    session.step(until=100)
    page.shows("#clock", "0:01:40")
    page.point(f"[data-site={first}] .dial")
    page.press("Apply now")
    page.shows(f"[data-site={first}]", "down")
    page.press("Play")
    page.until(lambda: page.texts(".node .caption") == [other, other] and "restart" in page.texts("#recent .badge"))
    page.press("Pause")
    page.slide(99)
    assert page.texts(".node .caption") == [first, first]

    page.point(".node[data-id='1']")
    page.choose("action", "rescale")
    page.shows("[name=operator]", "count")
    page.type("parallelism", "2")
    page.press("Apply now")
    page.shows(".steering .message", "Rescale an operator: done")
    assert session.metrics()["applications"]["job"]["operators"]["count"]["parallelism"] == 2
    page.press("Reset")
    page.driver.switch_to.alert.accept()
    page.shows("#clock", "0:00:00")
    assert session.metrics()["time_s"] == 0


def test_a_folder_without_whole_results_is_bad_input(mscsim, saved, experiment, tmp_path):
    assert "no results here" in mscsim("report", tmp_path, status=2).stderr
    mscsim("run", saved(experiment), "--out", tmp_path / "out")
    (tmp_path / "out" / "links.csv").unlink()
    assert "links.csv" in mscsim("report", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out" / "report.html").exists()
