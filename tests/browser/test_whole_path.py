"""The main job as a clinician does it, in Chromium against the real server."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

MARKUP = "![x](http://other.invalid/x.png) <b>$5 to $9</b> www.other.invalid :smile:"


def own_table(rows, attributes):
    """Three classes, a category, gaps, and a most telling column whose name is all markup."""
    rng = np.random.default_rng(0)
    stage = np.arange(rows) % 3
    table = pd.DataFrame(rng.normal(size=(rows, attributes)).round(2)).add_prefix("Marker ")
    table = table.mask(rng.random(table.shape) < 0.05)
    table[MARKUP] = rng.normal(2 * stage).round(2)
    table["Smoker"] = rng.choice(["yes", "no"], rows)
    table["Diagnosis"] = np.array(["healthy", "mild", "severe"])[stage]
    return table.to_csv(index=False).encode()


def agreement(tab):
    stated = re.compile(r"agreement with the SVM (\d+)%")
    expect(tab.main).to_contain_text(stated)
    return int(stated.search(tab.main.inner_text()).group(1))


def follow_next(tab, title):
    tab.main.get_by_role("link", name=f"Next: {title}").click()
    expect(tab.page).to_have_title(f"{title} · svmea")
    tab.settle()


def test_from_the_heart_example_to_a_picked_panel_beside_another_visitor(visit):
    tab = visit()
    assert "default-src 'self'" in tab.response.headers["content-security-policy"]
    tab.press("Heart disease")
    expect(tab.main).to_contain_text("270 rows")

    follow_next(tab, "Costs")
    expect(tab.main).to_contain_text("$323.97")

    tab.go_to("SVM")
    tab.press("Train the SVM")
    expect(tab.headline).to_contain_text(re.compile(r"All tests reach [78]\d\.\d%"))
    expect(tab.main.locator(".js-plotly-plot")).to_have_count(2)

    follow_next(tab, "Prototypes")
    assert agreement(tab) >= 90

    # A second visitor sees none of this, and the first sees nothing of theirs.
    other = visit("panels")
    expect(other.main).to_contain_text("needs a table of patients")
    expect(other.sidebar).not_to_contain_text("Heart")
    other.go_to("Data")
    other.upload("ward.csv", own_table(rows=90, attributes=2))

    follow_next(tab, "Panels")
    expect(tab.sidebar).not_to_contain_text("ward.csv")
    tab.press("Search for panels")
    expect(tab.headline).to_contain_text(re.compile(r"Panel \w+ reaches"))
    recommended = tab.headline.inner_text()
    tab.settle()
    cheapest = tab.main.locator(".st-key-front .scatterlayer .point").first
    cheapest.hover(force=True)
    expect(tab.main.locator(".hovertext")).to_be_visible()
    cheapest.click(force=True)
    expect(tab.headline).not_to_have_text(recommended)
    picked = tab.headline.inner_text()
    assert "for $1.00," in picked
    expect(tab.sidebar).to_contain_text("(1 test, $1.00)")

    # The pick outlasts a refresh, and the other pages explain that panel.
    tab.open("svm")
    expect(tab.headline).to_have_text(picked)
    tab.go_to("Prototypes")
    expect(tab.headline).to_contain_text(picked.partition(" reaches")[0])
    assert any(url.startswith("ws://localhost") for url in tab.requests)
    assert tab.foreign_requests == other.foreign_requests == []
    assert agreement(tab) >= 90


def test_an_uploaded_table_runs_through_and_its_names_stay_text(visit):
    tab = visit(color_scheme="dark")
    tab.upload("clinic_*a*.csv", own_table(rows=90, attributes=2))
    with tab.running():
        tab.press("Yes")
    tab.press("Run everything")
    expect(tab.main).to_contain_text(re.compile("Switch from|Keep |Unclear whether"))
    tab.go_to("Panels")
    expect(tab.headline).to_contain_text(re.compile(r"Panel \w+ reaches"))
    expect(tab.cancel).to_be_hidden()
    expect(tab.main.get_by_role("cell", name=MARKUP)).to_be_visible()
    for title in ("Data", "Decision", "Prototypes", "Patient"):
        tab.go_to(title)
        expect(tab.main).to_contain_text(MARKUP)
        expect(tab.main.locator("img, a[href*='other.invalid']")).to_have_count(0)
    tab.go_to("Data").main.get_by_text("The table as it was read").click()
    tab.main.get_by_test_id("stDataFrame").first.hover()
    expect(tab.main.get_by_label("Search").first).to_be_visible()
    expect(tab.main.get_by_label("Download as CSV").first).to_be_hidden()
