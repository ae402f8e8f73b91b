"""Several visitors on one server."""

import re
import sys
from base64 import b64decode
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import svmea_core as svmea

# It ends only once every held message has gone, since a real socket never changes their order.
LAGGING_FOR_FOUR_SECONDS = """() => new Promise(done => {
    const send = WebSocket.prototype.send, held = [];
    const release = () => held.shift()?.();
    WebSocket.prototype.send = function (message) {
        held.push(send.bind(this, message.slice()));
        setTimeout(release, 1500);
    };
    setTimeout(() => {
        while (held.length) release();
        WebSocket.prototype.send = send;
        done();
    }, 4000);
})"""
# Each entry of `sent` sends a message again, as if it had been on its way so long.
RECORDING = """() => {
    const send = WebSocket.prototype.send, sent = [];
    WebSocket.prototype.send = function (message) {
        sent.push(send.bind(this, message.slice()));
        send.call(this, message);
    };
    window.sent = sent;
    window.recorded = () => { WebSocket.prototype.send = send };
}"""


@pytest.fixture(scope="module")
def running(serving):
    with serving(
        sys.executable, Path(__file__).with_name("shared_server.py"), "--no-browser"
    ) as both:
        yield both


@pytest.fixture
def server(running):
    return running.address


def table(rows, *names):
    ill = np.arange(rows) % 2
    values = np.random.default_rng(rows).normal(ill[:, None], size=(rows, len(names))).round(2)
    return pd.DataFrame(values, columns=names).assign(Diagnosis=ill).to_csv(index=False).encode()


def in_memory(running):
    """The number of tables and of uploaded files."""
    print(file=running.process.stdin, flush=True)
    line = next(line for line in running.process.stdout if line.startswith("tables"))
    return tuple(map(int, line.split()[1:]))


def close_table(tab):
    tab.go_to("Data").main.get_by_text("Open another table").click()
    tab.press("Close this table")
    go_on = tab.page.get_by_role("dialog").get_by_role("button", name="Go on")
    welcome = tab.main.get_by_text("Or open an example")
    expect(go_on.or_(welcome)).to_be_visible()
    if go_on.is_visible():
        go_on.click()
    expect(welcome).to_be_visible()
    tab.settle()


def watch_messages(tab):
    """The browser's tools, and a running count of the kinds of message that the server sends."""
    kinds = Counter()
    devtools = tab.page.context.new_cdp_session(tab.page)
    devtools.send("Network.enable")

    def count(event):
        message = ForwardMsg.FromString(b64decode(event["response"]["payloadData"]))
        kinds.update([message.WhichOneof("type"), *["cacheable"] * message.metadata.cacheable])

    devtools.on("Network.webSocketFrameReceived", count)
    return devtools, kinds


def test_closing_a_study_frees_its_table_and_uploads(visit, running, heart_file, heart_study):
    tab = visit()
    tab.upload("heart.svmea", heart_file.read_bytes(), shown="Heart disease")
    tab.go_to("Panels").go_to("Costs").main.get_by_role("tab", name="Upload or download").click()
    tab.send("refused.csv", table(40, "a", "b"))
    expect(tab.main).to_contain_text("cannot be used")
    tab.go_to("Patient").main.get_by_text("A file of patients").click()
    tab.send("new.csv", heart_study.data.table.frame.to_csv(index=False).encode())
    expect(tab.main).to_contain_text("270 patients")
    close_table(tab)
    assert in_memory(running) == (0, 0)


def test_a_study_is_saved_while_a_job_runs(visit, tmp_path):
    tab = visit()
    tab.upload("busy.csv", table(600, "endless", *"abcdefgh"))
    tab.press("Run everything")
    expect(tab.cancel).to_be_visible()
    tab.download("Save the study", tab.sidebar).save_as(tmp_path / "busy.svmea")
    assert len(svmea.open_study(tmp_path / "busy.svmea").cohort) == 600
    expect(tab.sidebar).to_contain_text("Unsaved work")
    tab.cancel.click()
    expect(tab.cancel).to_be_hidden()
    close_table(tab.settle())


def test_a_slow_browser_outlasts_a_live_search(visit):
    """A request lists the charts that the browser holds. If it lags, the browser may have dropped
    one by the time that the answer refers to it, so none may be sent by reference."""
    tab = visit()
    tab.upload("slow.csv", table(600, "endless", *"abcdefgh"))
    devtools, kinds = watch_messages(tab)
    tab.press("Run everything")
    expect(tab.main.locator(".scatterlayer .point").first).to_be_visible()
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 10})
    tab.page.evaluate(LAGGING_FOR_FOUR_SECONDS)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    expect(tab.page.get_by_role("dialog")).to_be_hidden(timeout=1)
    tab.cancel.click()
    expect(tab.cancel).to_be_hidden()
    assert kinds["delta"] > 0 == kinds["ref_hash"] == kinds["cacheable"]
    expect(tab.main.get_by_role("button", name="Search for panels")).to_be_visible()
    close_table(tab.settle())


def test_a_late_request_for_progress_does_not_blank_the_page(visit):
    """Its answer would draw into the running job's layout, which is gone, so none may come."""
    tab = visit()
    tab.upload("late.csv", table(600, "endless", *"abcdefgh"))
    tab.press("Run everything")
    expect(tab.main.locator(".scatterlayer .point").first).to_be_visible()
    tab.page.evaluate(RECORDING)
    tab.page.wait_for_function("sent.length >= 8")
    tab.page.evaluate("recorded()")
    tab.cancel.click()
    search = tab.main.get_by_role("button", name="Search for panels")
    expect(search).to_be_visible()
    tab.settle().page.wait_for_timeout(1000)
    _, kinds = watch_messages(tab)
    tab.page.evaluate("sent.forEach(again => again())")
    tab.page.wait_for_timeout(2000)
    assert kinds["delta"] == 0
    expect(search).to_be_visible()
    close_table(tab)


def test_memory_stays_bounded_over_many_visits(visit, running):
    for number in range(8):
        tab = visit()
        tab.upload(f"visit {number}.csv", table(40, "a", "b"))
        tab.page.context.close()
    for _ in range(10):  # closed tabs' sessions expire after two seconds, at the next visit
        visit().page.wait_for_timeout(1200)
        if in_memory(running)[0] <= 5:
            break
    assert in_memory(running)[0] <= 5


def test_five_browsers_keep_their_own_studies_and_take_turns(visit):
    contents = [
        table(600, "endless", *"abcdefgh"),
        table(60, "fails", "other"),
        *(table(60 + number, f"test {number}", "other") for number in (2, 3, 4)),
    ]
    endless, failing, *others = tabs = [visit() for _ in contents]
    for number, (tab, content) in enumerate(zip(tabs, contents, strict=True)):
        tab.upload(f"ward {number}.csv", content)
    for tab in tabs:
        tab.press("Run everything")
        expect(tab.cancel).to_be_visible()
    for tab in (failing, *others):
        expect(tab.sidebar).to_contain_text("Waiting for another job")
    expect(others[0].go_to("Data").main).to_contain_text("62 rows")  # pages answer meanwhile
    others[0].go_to("Panels")
    sixth = endless.page.context.browser.new_page()
    sixth.goto(endless.address)
    expect(sixth.get_by_test_id("stMain")).to_contain_text("unsaved work for 5 visitors")
    sixth.close()

    # Waiting and running jobs outlast a refresh and a page switch; Cancel lets the rest through.
    expect(others[1].open("panels").main).to_contain_text("Waiting for another job")
    endless.open("svm").go_to("Costs")
    expect(endless.sidebar).to_contain_text(re.compile(r"\d+% · "))
    endless.cancel.click()
    expect(endless.cancel).to_be_hidden()
    expect(endless.sidebar).to_contain_text("ward 0.csv")

    expect(failing.main).to_contain_text("did not finish")
    failing.press("Dismiss")
    failing.go_to("SVM")  # the step before the search is kept
    expect(failing.headline).to_contain_text("All tests reach")
    for number, tab in enumerate(others, 2):
        expect(tab.main).to_contain_text(re.compile("Switch from|Keep |Unclear whether|reach"))
        expect(tab.sidebar).to_contain_text(f"ward {number}.csv")
        assert set(re.findall(r"test \d", tab.go_to("Data").main.inner_text())) == {
            f"test {number}"
        }
