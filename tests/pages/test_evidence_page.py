from dataclasses import replace

import pytest

import svmea_core as svmea
from svmea_core.study.evidence.external import with_external
from svmea_core.study.evidence.verdict import with_evidence
from svmea_core.study.steps.protocols import picked_protocol


def view(app, title, **more):
    """AppTest forgets which fold is open, so every run has to name it."""
    labels = [each.label for each in app.expander if title in each.label]
    for key, value in {f"fold {labels[0]}": True, **more}.items():
        app.session_state[key] = value
    app.run()
    assert not app.exception
    return app


def test_the_page_leads_with_the_verdict_and_follows_what_is_stated(open_page, heart_study):
    app = open_page("evidence", heart_study)
    assert len(app.get("plotly_chart")) == 1
    view(app, "Today").field("margin").set_value(1.0)
    assert "Unclear whether to switch from all tests" in view(app, "Today").words
    view(app, "Today").field("margin").set_value(20.0)
    assert "Switch from all tests" in view(app, "Today").words
    app.field("today").set_value(["Sex", "Thallium scan"])
    next(each for each in app.button if each.label == "Compare with these tests").click()
    assert "today's panel" in view(app, "Today").finish_job().words


def test_a_rule_is_built_or_typed_and_a_bad_one_changes_nothing(open_page, heart_study):
    app = view(open_page("evidence", heart_study), "Today")
    app.radio[0].set_value(app.radio[0].options[1])
    view(app, "Today").selectbox("today's rule column").set_value("Age (years)")
    view(app, "Today").number_input("today's rule number Age (years)").set_value(55.0)
    next(each for each in view(app, "Today").button if each.label == "Use this rule").click()
    assert "rule, Age (years) > 55" in view(app, "Today").words
    view(app, "Today").field("rule").set_value("Age >> 5")
    assert "character" in view(app, "Today").error[0].value
    assert app.study.settings.evidence.today_rule == '"Age (years)" > 55'


def test_the_report_page_leads_with_todays_panel_as_the_report_does(open_page, heart_study):
    app = open_page("report", with_evidence(heart_study, today=("Sex", "Thallium scan")))
    assert "today's panel" in app.finish_job().words


def test_subgroups_start_with_age(open_page, heart_study):
    app = view(open_page("evidence", heart_study), "Subgroups")
    assert app.field("subgroups").value == "Age (years)"
    assert "By “Age (years)”" in app.words


def test_a_test_that_left_the_study_can_be_unmarked(open_page, heart_study):
    app = open_page("evidence", with_evidence(heart_study, today=("Ferritin",)))
    assert "“Ferritin”" in app.words
    assert "all tests" in app.press("Compare with all tests").words


def test_the_threshold_and_prevalence_reach_the_study(open_page, heart_study):
    app = view(open_page("evidence", heart_study), "Threshold")
    app.field("aim").set_value("cost")
    view(app, "Threshold").field("missed").set_value(9.0)
    view(app, "Threshold").field("prevalence").set_value(2.0)
    assert "is above 10.0%. Where 2% of patients" in view(app, "Threshold").words
    assert app.study.settings.operating == svmea.OperatingPoint("cost", missed_case=9)


@pytest.mark.parametrize("name", ["heart_study", "iris_study"])
@pytest.mark.parametrize("pick", [None, svmea.ALL_TESTS])
def test_every_tab_has_its_answer(open_page, request, name, pick):
    study = replace(request.getfixturevalue(name), pick=pick)
    frame, first = study.data.table.frame, study.cohort.names[0]
    study = with_external(study, frame.assign(**{first: frame[first] + 100}))
    app = open_page("evidence", with_evidence(study, subgroups=first))
    assert "Brier score" in view(app, "Calibration").words
    assert "average precision" in view(app, "Calibration", curves=True).words
    assert f"By “{first}”" in view(app, "Subgroups").words
    assert f"or more: “{first}”" in view(app, "second table").words
    for tab, answer in [("Simpler", "logistic regression"), ("each test", "be missed most")]:
        assert answer in view(view(app, tab).finish_job(), tab).words


def test_the_staged_protocol_is_judged_and_follows_a_new_threshold(open_page, heart_study):
    app = open_page("evidence", heart_study)
    app.toggle("judge staged").set_value(True).run().finish_job()
    before = picked_protocol(app.study)
    assert before.name in app.words
    assert svmea.picked(app.study).name not in "".join(each.value for each in app.main.markdown)
    point = svmea.OperatingPoint("sensitivity", target=0.95)
    app.visitor.put(replace(app.study, settings=replace(app.study.settings, operating=point)))
    after = picked_protocol(app.run().finish_job().study)
    assert after is not before
    assert after.name in app.words
