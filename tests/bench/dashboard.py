"""CPU time that a report takes to open and to follow its slider: python3 tests/bench/dashboard.py DIR/report.html"""
import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import WebDriverWait

MOVES = 20

options = webdriver.ChromeOptions()
for flag in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", "--window-size=1440,1100",
             *["--no-sandbox"] * (os.geteuid() == 0)]:
    options.add_argument(flag)
with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
    def cpu_seconds():
        metrics = driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")
    driver.execute_cdp_cmd("Performance.enable", {})
    driver.get(Path(sys.argv[1]).resolve().as_uri())
    WebDriverWait(driver, 120).until(lambda _: driver.execute_script("return document.body.dataset.ready"))
    opened = cpu_seconds()
    for move in range(MOVES):
        driver.execute_async_script("dashboard.seek(dashboard.run.end * arguments[0]);"
                                    "requestAnimationFrame(arguments[1])", (move + 1) / MOVES)
    print(f"{opened:.2f} s to open, {1000 * (cpu_seconds() - opened) / MOVES:.0f} ms a move of the slider")
