"""The card's calculator, opened from a file at a phone's width."""

import numpy as np
import pytest

import svmea_core as svmea

# Types each patient into the form, and returns what the calculator shows.
TYPE = """patients => patients.map(patient => {
  for (const field of document.querySelectorAll("form [name]")) {
    const value = patient[field.name];
    const named = field.options && [...field.options].some(option => option.value === `=${value}`);
    field.value = value === null ? "" : !field.options ? value : named ? `=${value}` : "other";
    field.dispatchEvent(new Event("input", {bubbles: true}));
  }
  return document.querySelector("output b").textContent;
})"""


@pytest.fixture
def opened(browser, tmp_path):
    page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", requests.append)

    def opened(study):
        (tmp_path / "card.html").write_text(svmea.card_html(study), encoding="utf-8")
        page.goto((tmp_path / "card.html").as_uri())
        return page

    yield opened
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()
    assert requests == [(tmp_path / "card.html").as_uri()]


@pytest.mark.parametrize("name", ["heart_study", "iris_study"])
def test_the_calculator_agrees_with_predict(opened, request, name):
    study, rng = request.getfixturevalue(name), np.random.default_rng(0)
    lines, frame = svmea.summarise_card(study)["lines"], study.data.table.frame.astype(object)
    for line in lines:
        for value in (line.get("from", "Never seen"), None):
            frame.loc[rng.random(len(frame)) < 0.06, line["attribute"]] = value
    frame = frame.dropna(how="all", subset=[line["attribute"] for line in lines])
    scored = svmea.predict(study, frame)
    shown = opened(study).evaluate(TYPE, frame.to_dict("records"))
    assert [each.replace("−", "-").replace(" point:", " points:") for each in shown] == [
        f"{row.card_points} points: {row.card_prediction}" for row in scored.itertuples()
    ]


def test_odd_values_are_flagged_and_names_stay_text(opened, iris_study):
    name = "</script><img src=x onerror=alert(1)> {{ 7 * 7 }}"
    frame = iris_study.data.table.frame[["Petal length (cm)", "Species"]].astype({"Species": str})
    frame = frame.set_axis([name, "Species"], axis=1).replace({"Setosa": name})
    settings = svmea.Settings(effort="quick")
    page = opened(svmea.new_study(frame, target="Species", settings=settings))
    field, flag, answer = (page.locator(each) for each in ("input", ".flag", "output"))
    assert page.locator("label").inner_text().startswith(name)
    assert answer.inner_text() == "Enter the patient's values."
    for typed, flagged, said in [
        ("5,9", "", "Virginica"),
        ("59", "Out of range", "A value is out of range"),
        ("1,400", "Write 1400 or 1.400", "Correct the marked value"),
        ("5 cm", "Write a number only", "Correct the marked value"),
    ]:
        field.fill(typed)
        assert flag.inner_text().split(". ")[0].rstrip(".") == flagged
        assert said in answer.inner_text()
