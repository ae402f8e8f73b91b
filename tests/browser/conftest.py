"""A real server and a real Chromium. Every test fails if a page asks another host for anything."""

import re
import runpy
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parents[2]
PATIENCE_MS = 120_000  # the first job on a new machine waits for numba to compile


class Running(NamedTuple):
    address: str
    process: subprocess.Popen


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """`with serving(*command)` runs a command that opens the dashboard, away from the checkout."""

    @contextmanager
    def serving(*command):
        with socket.create_server(("127.0.0.1", 0)) as free:  # other tests start servers too
            command = (*command, f"--port={free.getsockname()[1]}")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=tmp_path_factory.mktemp("server"), **pipes) as process:
            try:
                printed = (re.search(r"http://localhost:\d+", line) for line in process.stdout)
                address = next(filter(None, printed), None)
                assert address, "The server stopped before it printed its address."
                yield Running(address.group(), process)
            finally:
                process.kill()

    return serving


class Tab:
    """One visitor's browser tab, with every address that it has asked for."""

    def __init__(self, context, address):
        self.address = address
        self.requests = []
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", self._note_socket)
        self.page.on("console", self._note_blocked)
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.cancel = self.sidebar.get_by_role("button", name="Cancel")
        self.headline = self.main.get_by_role("heading", level=3).first

    def _note_socket(self, socket):
        self.socket = socket
        self.requests.append(socket.url)

    def _note_blocked(self, message):
        """What the content security policy stops never becomes a request."""
        if "Content Security Policy" in message.text:
            self.requests += re.findall(r"https?://[^\s'\"]+", message.text)

    @property
    def foreign_requests(self):
        """Requests to any other host, those that the browser went on to block included."""
        parts = map(urlsplit, self.requests)
        own = (None, urlsplit(self.address).hostname)
        return [part.geturl() for part in parts if part.hostname not in own]

    def open(self, path=""):
        self.response = self.page.goto(f"{self.address}/{path}")
        expect(self.main.get_by_role("heading", level=1)).to_be_visible()
        return self.settle()

    def go_to(self, title):
        self.sidebar.get_by_role("link", name=title).click()
        expect(self.page).to_have_title(f"{title} · svmea")
        return self.settle()

    def press(self, label):
        self.main.get_by_role("button", name=label).first.click()

    def download(self, label, place=None, role="link"):
        # A link opens a tab of its own, to which a slow download then belongs.
        with self.page.context.expect_event("download", timeout=PATIENCE_MS) as started:
            (place or self.main).get_by_role(role, name=label).first.click()
        return started.value

    def send(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.main.locator("input[type=file]").first.set_input_files(file)

    def upload(self, name, content, shown=None):
        self.send(name, content)
        expect(self.sidebar).to_contain_text(shown or name)
        self.settle()

    @contextmanager
    def running(self):
        """Wait for the run that the block causes, which `settle` misses if it has yet to start."""

        def ended(payload):
            message = ForwardMsg.FromString(payload)
            early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            return message.HasField("script_finished") and not early

        with self.socket.expect_event("framereceived", ended, timeout=PATIENCE_MS):
            yield
        self.settle()

    def settle(self):
        """Wait for the script's run to end, and check that it ended well."""
        app = self.page.get_by_test_id("stApp")
        expect(app).to_have_attribute("data-test-script-state", "notRunning")
        assert self.page.get_by_text("internal error").all_inner_texts() == []
        return self


@pytest.fixture(scope="module")
def server(serving):
    """The address of `svmea`, started away from the checkout."""
    command = [sys.executable, "-c", "from svmea_core.cli.main import main; main()", "--no-browser"]
    with serving(*command) as running:
        yield running.address


# Not for the whole session: Playwright's event loop would stop later tests from starting theirs.
@pytest.fixture(scope="module")
def browser():
    installed = runpy.run_path(str(ROOT / "run.py"))["find_browser"]()
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # Only names of loopback resolve, so even a failing test sends nothing out.
        offline = (
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE svmea.localhost"
        )
        yield playwright.chromium.launch(executable_path=installed, args=[offline])


@pytest.fixture
def visit(server, browser):
    """`visit("panels", color_scheme="dark")` is a new visitor, with cookies of their own."""
    tabs = []

    def visit(path="", **options):
        context = browser.new_context(viewport={"width": 1400, "height": 1000}, **options)
        tabs.append(Tab(context, server))
        return tabs[-1].open(path)

    yield visit
    for tab in tabs:
        tab.page.context.close()
    assert [url for tab in tabs for url in tab.foreign_requests] == []
