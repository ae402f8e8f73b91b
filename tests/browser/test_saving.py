"""Saving, replacing and opening a study, and its report, in Chromium."""

from playwright.sync_api import expect

import svmea_core as svmea


def test_work_is_saved_never_dropped_unasked_and_reported(visit, heart_file, tmp_path):
    tab = visit()
    tab.upload("heart.svmea", heart_file.read_bytes(), shown="Heart disease")
    expect(tab.sidebar).not_to_contain_text("Unsaved")
    tab.go_to("Panels").main.get_by_role("spinbutton", name="Or set a budget").fill("50")
    tab.page.keyboard.press("Enter")
    expect(tab.sidebar).to_contain_text("Unsaved work")
    picked = tab.settle().headline.inner_text()

    tab.go_to("Data").main.get_by_text("Open another table").click()
    tab.send("broken.svmea", heart_file.read_bytes()[:5000])
    expect(tab.main).to_contain_text("broken.svmea is not an svmea study")
    tab.press("Iris flowers")
    dialog = tab.page.get_by_role("dialog")
    dialog.get_by_role("button", name="Keep it as it is").click()
    expect(dialog).to_be_hidden()
    name = picked.partition(" reaches")[0]
    expect(tab.go_to("Report").main).to_contain_text(name)

    tab.download("Download the report").save_as(tmp_path / "report.html")
    tab.download("Save the study", tab.sidebar).save_as(tmp_path / "saved.svmea")
    expect(tab.sidebar).not_to_contain_text("Unsaved")
    assert (
        svmea.picked(svmea.open_study(tmp_path / "saved.svmea")).name
        == picked.partition(" reaches")[0]
    )
    tab.go_to("Data").main.get_by_text("Open another table").click()
    tab.press("Iris flowers")
    expect(tab.sidebar).to_contain_text("Iris")

    tab.page.context.set_offline(True)
    tab.page.goto((tmp_path / "report.html").as_uri())
    expect(tab.page.locator("section").first).to_contain_text(name)
    expect(tab.page.locator("section").first.locator(".scatterlayer .point").first).to_be_visible()


def test_a_tab_saves_what_it_shows_and_only_for_its_owner(visit, heart_file, tmp_path):
    first = visit()
    first.upload("heart.svmea", heart_file.read_bytes(), shown="Heart disease")
    second = type(first)(first.page.context, first.address).open()
    second.main.get_by_text("Open another table").click()
    second.press("Iris flowers")
    expect(second.sidebar).to_contain_text("Iris")

    first.download("Save the study", first.sidebar).save_as(tmp_path / "first.svmea")
    assert svmea.open_study(tmp_path / "first.svmea").data.table.name == "Heart disease"

    link = second.sidebar.get_by_role("link", name="Save the study").get_attribute("href")
    assert second.page.request.get(f"{second.address}/{link}").ok
    assert visit().page.request.get(f"{second.address}/{link}").status == 410

    second.sidebar.get_by_role("button", name="Undo").first.click()
    expect(second.sidebar).to_contain_text("Heart disease")


def test_a_typed_patient_outlasts_a_change_of_page(visit, heart_file):
    tab = visit()
    tab.upload("heart.svmea", heart_file.read_bytes(), shown="Heart disease")
    field = tab.main.get_by_test_id("stNumberInputField").first
    tab.go_to("Patient").main.get_by_text("A new patient", exact=True).click()
    expect(field).to_have_attribute("placeholder", "Not measured")
    field.fill("2")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("Clear the form")
    tab.go_to("Costs").go_to("Patient")
    expect(field).to_have_value("2")
