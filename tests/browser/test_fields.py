"""Only the visitor changes a field."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import svmea_core as svmea

FIELD_SCRIPTS = re.compile(r"/(Selectbox|Multiselect|TextInput|NumberInput|Checkbox|Slider)\.")
# Holds back what the browser sends, as a slow line would, until each `release()` lets one go.
HOLDING = """() => {
    const send = WebSocket.prototype.send;
    window.held = [];
    WebSocket.prototype.send = function (message) { held.push(send.bind(this, message.slice())) };
    window.release = () => { WebSocket.prototype.send = send; held.shift()() };
}"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """No field of this study shows its first option, or nothing."""
    settings = svmea.Settings(metric="auc", scaling="rank", seed=7)
    path = tmp_path_factory.mktemp("study") / "heart.svmea"
    svmea.save_study(svmea.new_study("heart", settings=settings), path)
    return path


@pytest.mark.parametrize(
    ("page", "fold", "field"),
    [
        ("Data", "Who is in the study", "Which column is the diagnosis?"),
        ("Costs", "Edit the prices", "Cholesterol"),
        ("SVM", "Expert settings", "Seed"),
    ],
)
def test_fields_that_load_late_change_nothing(visit, saved, tmp_path, page, fold, field):
    """A browser loads each kind of field when it first needs it, which can be some clicks later."""
    tab, held = visit(), []
    tab.page.route(FIELD_SCRIPTS, lambda request: held.append(request))
    tab.upload("heart.svmea", saved.read_bytes(), shown="Heart disease")
    tab.go_to(page)

    def run_again():
        with tab.running():
            tab.sidebar.get_by_role("button", name="What the words mean").click()
        tab.page.keyboard.press("Escape")
        expect(tab.page.get_by_role("dialog")).to_be_hidden()

    with tab.running():
        tab.main.get_by_text(fold).click()
    run_again()
    assert held
    tab.page.unroute(FIELD_SCRIPTS)  # lets the held requests go
    expect(tab.main.get_by_label(field).last).to_be_visible()
    run_again()

    tab.download("Save the study", tab.sidebar).save_as(tmp_path / "after.svmea")
    before, after = svmea.open_study(saved), svmea.open_study(tmp_path / "after.svmea")
    assert after.data.choices == before.data.choices
    assert after.tariff == before.tariff
    assert after.settings == before.settings


def test_a_field_never_takes_its_value_from_another_page(visit, heart_study, tmp_path):
    point = svmea.OperatingPoint("sensitivity", target=0.9)
    study = replace(heart_study, settings=replace(heart_study.settings, operating=point))
    svmea.save_study(study, tmp_path / "heart.svmea")
    tab = visit()
    tab.upload("heart.svmea", (tmp_path / "heart.svmea").read_bytes(), shown="Heart disease")
    tab.go_to("Evidence").main.get_by_text("Threshold and prevalence").click()
    expect(tab.main.get_by_label("Target sensitivity")).to_have_value("90.0")
    tab.go_to("Data")
    expect(tab.main.get_by_label("Which column is the diagnosis?")).to_have_value("Diagnosis")
    expect(tab.sidebar).not_to_contain_text("Unsaved")


def test_a_click_made_before_the_answer_arrives_takes_nothing_back(visit, heart_file):
    """The second request still holds the old pick, as a poll for progress would."""
    tab = visit()
    tab.upload("heart.svmea", heart_file.read_bytes(), shown="Heart disease")
    budget = tab.go_to("Panels").main.get_by_role("spinbutton", name="Or set a budget")
    expect(tab.main.get_by_role("combobox", name="Picked panel")).to_be_visible()
    budget.fill("2")
    tab.page.evaluate(HOLDING)
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_function("held.length == 1")
    tab.sidebar.get_by_role("button", name="What the words mean").dispatch_event("click")
    tab.page.wait_for_function("held.length == 2")
    tab.page.evaluate("release()")
    expect(tab.headline).to_contain_text("Panel 1 reaches")
    expect(budget).to_be_focused()
    tab.settle().page.evaluate("release()")
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    assert "Panel 1 reaches" in tab.settle().main.locator("h3").first.inner_text()
