import pytest

from svmea_core.data.examples import EXAMPLES, load_example
from svmea_core.study.study import Study
from svmea_core.ui.server.visitors import Visitor

OWN = "id;Größe (cm);*smoker*;result\n" + "".join(
    f"{n};{150 + n % 17},5;{'yes' if n % 3 else ''};{'ill' if n % 4 == 0 else 'well'}\n"
    for n in range(40)
).replace(";;", ";no;", 5)


def upload(app, text):
    return app.file_uploader[0].upload("own.csv", text.encode("cp1252")).run()


@pytest.mark.parametrize("key", EXAMPLES)
def test_each_example_opens_with_its_charts(open_page, key):
    app = open_page("data").press(EXAMPLES[key].title)
    assert f"have the diagnosis “{EXAMPLES[key].positive}”" in app.words
    assert app.study.tariff.is_money == EXAMPLES[key].priced
    app.session_state["overview"] = "How the classes differ"
    assert len(app.run().get("plotly_chart")) == 2


def test_an_upload_is_read_and_described(open_page):
    app = upload(open_page("data"), OWN)
    assert app.study.cohort.names == ("Größe (cm)", "*smoker*")
    assert "10 of 40 rows (25%) have the diagnosis “ill”" in app.words
    assert "most often in “*smoker*”" in unfold(app, "columns").words
    assert "identifiers: “id”" in unfold(app, "reading").words


def test_a_refused_upload_leaves_the_study(open_page):
    study = Study(*load_example("iris"))
    app = unfold(open_page("data", study), "another")
    app.session_state["another"] = True
    app = upload(app, "a,b\n")
    assert "no rows" in app.error[0].value
    assert app.study is study


def test_one_class_is_explained_and_cannot_be_run(open_page):
    app = upload(open_page("data"), "x,class\n1.5,a\n2.5,a\n")
    assert "only “a”" in app.error[0].value
    assert next(button for button in app.button if button.label == "Run everything").disabled


def unfold(app, key):
    app.session_state[key] = True
    return app.run()


def set_role(app, row, role):
    edits = {"edited_rows": {row: {"Role": role}}, "added_rows": [], "deleted_rows": []}
    app.session_state[unfold(app, "columns").data_editor[0].key] = edits
    return unfold(app, "columns")


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def test_choices_go_into_the_study(open_page):
    app = open_page("data", Study(*load_example("heart")))
    app.selectbox[1].select("No heart disease").run()
    assert "150 of 270 rows" in app.words
    set_role(app, 1, "Ignored").selectbox[0].select("Exercise angina").run()
    choices = app.study.data.choices
    assert (choices.target, choices.positive) == ("Exercise angina", "Yes")
    assert choices.roles["Sex"] == "ignored"
    assert set_role(app, 4, "Patient id").study.cohort.groups.max() + 1 == 144


def test_a_leak_is_left_out_and_asked_about(open_page):
    rows = "".join(
        f"{20 + n * 7 % 23},{2000 + n * 37 % 997},{int(n * 37 % 997 < 400)}\n" for n in range(60)
    )
    app = upload(open_page("data"), "age,grams,low\n" + rows)
    assert "“grams” may give the diagnosis away" in app.warning[0].value
    assert app.study.cohort.names == ("age",)
    assert app.press("Yes: it is an honest test").study.cohort.names == ("age", "grams")
    assert not app.warning


def test_codes_and_small_classes_take_one_click(open_page):
    rows = "".join(
        f"{999 if n < 4 else 60 + n % 25},{'ab'[n % 2] if n else 'c'}\n" for n in range(60)
    )
    app = upload(open_page("data"), "pulse,class\n" + rows)
    assert "“pulse” is 999 in 4 rows" in app.checkbox[0].label
    app.press("Leave out").press("Treat the ticked ones as missing")
    assert app.study.cohort.classes == ("a", "b")
    assert "pulse: missing" in list(unfold(app, "table 1").tables[0]["Attribute"])


def test_coded_classes_can_be_named_but_not_merged_by_accident(open_page):
    app = upload(open_page("data"), OWN.replace("well", "1").replace("ill", "0"))
    app.selectbox[1].select("0").run()
    for field in app.text_input:
        field.set_value("Cancer")
    assert "a name of its own" in app.press("Use these names").words
    app.text_input[1].set_value("Benign")
    assert "10 of 40 rows (25%) have the diagnosis “Cancer”" in app.press("Use these names").words
    assert app.study.cohort.classes == ("Cancer", "Benign")
    assert not app.text_input


def can_run(app):
    return not widget(app.button, "Run everything").disabled


def test_an_unclear_diagnosis_is_asked_about_once(open_page):
    app = upload(open_page("data"), OWN.replace("result", "biopsy"))
    assert "40 rows of 40 patients" in app.words
    assert "It could be “*smoker*” instead" in app.words
    assert not can_run(app)
    assert can_run(app.press("Yes, that is the disease"))
    assert can_run(set_role(app, 1, "Ignored"))


def test_naming_the_codes_asks_for_the_disease_again(open_page):
    app = upload(open_page("data"), OWN.replace("well", "1").replace("ill", "0"))
    app.press("Yes, that is the disease")
    app.text_input[0].set_value("Cancer")
    app.text_input[1].set_value("Benign")
    assert "Is the disease “Cancer”" in app.press("Use these names").words
    assert not can_run(app)


def test_a_changed_choice_keeps_the_pick(open_page):
    app = open_page("data", Study(*load_example("heart"), pick=("Sex",)))
    assert app.selectbox[1].select("No heart disease").run().study.pick == ("Sex",)


def test_a_file_is_read_again_another_way(open_page):
    app = upload(open_page("data"), OWN.replace("ill", "ILL", 1))
    assert "“ILL” read as “ill”" in unfold(app, "reading").words
    widget(app.multiselect, "Columns to keep exactly as typed").select("result")
    widget(app.button, "Read again").click()
    assert list(unfold(app, "reading").study.data.diagnoses.categories) == ["ILL", "ill", "well"]


def test_a_refused_file_can_be_read_another_way(open_page):
    app = upload(open_page("data"), OWN + "40;160,5")
    assert "cut short" in app.error[0].value
    widget(app.checkbox, "Fill short rows").check()
    assert len(app.press("Read again").study.data.table.frame) == 41


def test_run_everything_on_a_first_visit(open_page, monkeypatch):
    from svmea_core.study.steps.plans import MAIN_STEPS

    started = []
    monkeypatch.setattr(Visitor, "start", lambda self, label, *steps: started.append(steps))
    app = open_page("data").press("Run everything")
    assert started == [MAIN_STEPS]
    assert app.study.data.table.name == "Hypothyroidism"
    assert app.study.settings.evidence.today_rule
    assert app.title[0].value == "Decision"
