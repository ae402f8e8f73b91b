"""Start-up and clicks in Chromium, beside an empty Streamlit app."""

import os
import runpy
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page, sync_playwright
from scale import ROOT, SVMEA, Timing

REPEATS = 3
EMPTY_APP = 'import streamlit as st\nst.title("Empty")\nst.button("Run everything")\n'
# The least that a click with a chart can cost: a new one of two points.
ONE_CHART = f"""{EMPTY_APP}
import random
st.plotly_chart({{"data": [{{"y": [0, random.random()]}}], "layout": {{"template": {{}}}}}})
"""
PAGES = (
    "Data",
    "Costs",
    "Decision",
    "SVM",
    "Prototypes",
    "Panels",
    "Evidence",
    "Patient",
    "Methods",
    "Report",
)
# From the press of the mouse to the frame painted after the server's last message or the page's
# last change, whichever is later: Plotly goes on drawing after its message has arrived.
STOPWATCH = """
addEventListener('pointerdown', () => { window.pressed = performance.now(); window.lap = 0 }, true);
let waiting = false;
function lapAfterPaint() {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
        waiting = false;
        setTimeout(() => { window.lap = performance.now() - window.pressed });
    });
}
new MutationObserver(lapAfterPaint).observe(document, { childList: true, subtree: true });
window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener('message', lapAfterPaint);
    }
};
"""
SETTLED = """window.lap && performance.now() - window.pressed - window.lap > 300
    && document.querySelector('[data-test-script-state=notRunning]')"""


@contextmanager
def opened(page: Page, command: Callable[[int], list[str]]) -> Iterator[float]:
    """Start a server that has compiled nothing yet; give the seconds until its page is usable."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command(port), env=environment, stdout=quiet, stderr=quiet) as server:
            try:
                while server.poll() is None and not _listening(port):
                    time.sleep(0.02)
                page.add_init_script(STOPWATCH)
                page.goto(f"http://localhost:{port}")
                page.get_by_role("button", name="Run everything").wait_for()
                yield time.perf_counter() - start
            finally:
                server.kill()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def click(page: Page, target: Locator) -> float:
    target.hover(force=True)
    page.wait_for_timeout(120)
    target.click(force=True)
    page.wait_for_function(SETTLED, polling=100)
    return page.evaluate("window.lap") / 1000


def clicks(page: Page) -> Iterator[tuple[str, float]]:
    """Every page and tab of the finished first example: the first time, and the median after."""
    page.get_by_role("button", name="Run everything").click()
    cancel = page.get_by_role("button", name="Cancel").first
    cancel.wait_for()
    cancel.wait_for(state="detached", timeout=300_000)
    page.wait_for_timeout(10_000)  # the warm-up may still be compiling
    link = page.get_by_test_id("stSidebarNav").get_by_role
    times = defaultdict(list)
    for round_ in range(1 + REPEATS):
        for name in PAGES:
            times[name].append(click(page, link("link", name=name)))
            if name == "Panels":
                point = page.locator(".st-key-front .scatterlayer .point").nth(round_ % 2)
                times["Panels, a point on the front"].append(click(page, point))
                back = page.get_by_role("button", name="Use the recommendation")
                times["Panels, the recommendation"].append(click(page, back))
            cancel.wait_for(state="detached")  # some pages and tabs start a quick step of their own
            tabs = page.get_by_role("tab").all()
            for tab in [*tabs[1:], *tabs[:1]]:
                times[f"{name}, {tab.inner_text()}"].append(click(page, tab))
                cancel.wait_for(state="detached")
    for work, (first, *later) in times.items():
        yield f"{work} (first time {first:.3f} s)", median(later)


def speed(folder: Path) -> Iterator[Timing | str]:
    executable = runpy.run_path(str(ROOT / "run.py"))["find_browser"]()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=executable)
        script = Path(scratch, "empty.py")
        script.write_text(EMPTY_APP)
        private = [
            "--server.address=127.0.0.1",
            "--server.headless=1",
            "--browser.gatherUsageStats=0",
        ]

        def empty(port: int) -> list[str]:
            return [
                sys.executable,
                "-m",
                "streamlit",
                "run",
                str(script),
                f"--server.port={port}",
                *private,
            ]

        def ours(port: int) -> list[str]:
            return [*SVMEA, "--no-browser", f"--port={port}"]

        starts = {empty: [], ours: []}
        for command in (empty, ours) * 3:
            with browser.new_page() as page, opened(page, command) as seconds:
                starts[command].append(seconds)
        yield (
            "First start, to a usable page",
            "an empty app",
            median(starts[empty]),
            median(starts[ours]),
        )
        reruns = []
        for source in (EMPTY_APP, ONE_CHART):
            script.write_text(source)
            with browser.new_page() as page, opened(page, empty):
                button = page.get_by_role("button", name="Run everything")
                reruns.append(median(click(page, button) for _ in range(5 * REPEATS)))
        rerun, floor = reruns
        yield f"An empty app with one chart: {floor:.3f} s, {floor / rerun:.3g} times as long"
        with browser.new_page() as page, opened(page, ours):
            for work, seconds in clicks(page):
                yield work, "an empty rerun", rerun, seconds
