import numpy as np
import pandas as pd

LABS = "MRN,Date,Test,Value,Unit\n" + "".join(
    f"{n:03},2024-03-{day},CRP,{n + day}.5,mg/L\n"
    f"{n:03},2024-03-{day},Hb,{'13,g/dL' if n == 1 else f'{100 + n % 7},g/L'}\n"
    for n in range(1, 41)
    for day in (20, 14)
)
OUTCOMES = "MRN,Outcome\n" + "".join(f"{n},{'died' if n % 3 else 'well'}\n" for n in range(1, 39))


def upload(app, text, name="labs.csv"):
    return app.file_uploader[0].upload(name, text.encode()).run()


def press(app, label, fold):
    """AppTest forgets that a fold is open."""
    app.session_state[fold] = True
    app.press(label)
    app.session_state[fold] = True
    return app.run()


def field(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def waits(app):
    return field(app.button, "Run everything").disabled


def test_from_a_long_export_and_its_outcomes_to_a_cohort(open_page):
    app = upload(open_page("data"), LABS)
    assert "“Hb” comes in two units" in app.words
    assert waits(app)
    app = upload(app.press("Convert them"), OUTCOMES, "outcomes.csv")
    assert "007 and 7" in app.words
    assert not waits(app.press("Yes: join them"))
    assert app.study.cohort.values[0].tolist() == [15.5, 130]
    assert "2 patients fewer" in "".join(html.proto.body for html in app.get("html"))

    app.session_state["steps"] = True
    app.run().radio[0].set_value("last")
    assert press(app, "Use these results", "steps").study.cohort.values[0].tolist() == [21.5, 130]
    app.session_state["steps"] = True
    app.button(key="undo pivot").click().run()
    assert len(app.study.data.table.frame) == 160
    app.session_state["steps"] = True
    assert (
        press(app.run(), "Put the tests in columns", "steps").study.data.steps.visits.which
        == "first"
    )


def test_a_bad_condition_leaves_the_study_and_a_good_one_narrows_it(open_page):
    frame = pd.DataFrame({"Pulse": np.arange(40) % 13 + 60, "Outcome": ["died", "well"] * 20})
    app = upload(open_page("data"), frame.to_csv(index=False))
    study = app.study
    for text, cause in [("Plse > 3", "no column “Plse”"), ("outcome = died", "only “died”")]:
        app.session_state["rows"] = True
        field(app.run().text_input, "The condition").set_value(text)
        app.session_state["rows"] = True
        assert cause in app.press("Add the condition").error[0].value
        assert app.study is study
    for widgets, label, value in [("selectbox", "Column", "Pulse"), ("number_input", "Value", 62)]:
        field(getattr(app, widgets), label).set_value(value)
        app.session_state["rows"] = True
        app.run()
    assert press(app, "Add the condition", "rows").study.data.steps.conditions == ("Pulse > 62",)
    assert len(app.study.cohort) == (frame["Pulse"] > 62).sum()


def test_the_run_waits_for_a_cohort_when_most_patients_have_no_result(open_page):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4)), columns=["Age", *"ABC"])
    frame.loc[40:, "A":] = np.nan
    app = upload(open_page("data"), frame.assign(Outcome=["died", "well"] * 60).to_csv(index=False))
    assert waits(app)
    assert not waits(app.press("A is measured: 40 patients"))
    assert len(app.study.cohort) == 40
