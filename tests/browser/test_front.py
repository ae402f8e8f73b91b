"""Clicks on the front, which only a real browser can make."""

import re

from playwright.sync_api import expect


def click_near(tab, point, aside):
    tab.settle()
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + aside)


def test_a_click_near_a_point_picks_it_every_time(visit):
    tab = visit()
    tab.press("Heart disease")
    expect(tab.sidebar).to_contain_text("Heart")
    tab.settle().go_to("Panels").press("Search for panels")
    expect(tab.headline).to_contain_text("reach")
    tab.settle().main.get_by_role("tab", name="Testing in stages").click()
    tab.press("Design staged protocols")
    expect(tab.main).to_contain_text("Staging ")
    tab.settle().main.get_by_role("tab", name="The picked panel").click()
    traces, budget = (
        tab.main.locator(".st-key-front .trace"),
        tab.main.get_by_role("spinbutton", name="Or set a budget"),
    )
    for _ in range(2):  # the second time, the same point is clicked again
        click_near(tab, traces.locator(".point").first, 30)
        expect(tab.headline).to_contain_text("Panel 1 reaches")
        expect(budget).to_have_value("1.00")
        tab.settle().press("Use the recommendation")
        expect(budget).not_to_have_value("1.00")
    click_near(tab, traces.last.locator(".point").first, -15)
    expect(tab.main.get_by_role("tab", name="Testing in stages")).to_have_attribute(
        "aria-selected", "true"
    )
    expect(tab.main).to_contain_text("per patient on average")
    expect(tab.main.get_by_role("combobox", name="Picked protocol")).not_to_have_value(
        re.compile("recommended")
    )
