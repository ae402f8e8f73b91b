from playwright.sync_api import expect


def test_a_chart_is_saved_as_svg_and_as_png_and_a_table_as_csv(visit):
    tab = visit(color_scheme="dark")
    tab.press("Heart disease")
    expect(tab.main.locator(".js-plotly-plot .bars")).to_be_visible()

    def save(role, label):
        file = tab.settle().download(label, role=role)
        return file.suggested_filename, file.path().read_bytes()

    name, svg = save("button", "SVG")
    assert name == "classes.svg"
    assert b"120 (44%)" in svg
    name, png = save("button", "PNG")
    assert name == "classes.png"
    assert png.startswith(b"\x89PNG")
    tab.main.get_by_text("The cohort by class").click()
    name, csv = save("link", "CSV")
    assert name == "table 1.csv"
    assert b"Age (years)" in csv
