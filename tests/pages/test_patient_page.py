from dataclasses import replace

import numpy as np
import pytest

from svmea_core.study.panels import ALL_TESTS, picked
from svmea_core.study.patient import explainer
from svmea_core.views.explanation.reasons import diagnosis_sentence


def view(app, name):
    return app.segmented_control[0].set_value(name).run()


def field(app, attribute):
    fields = app.selectbox if attribute.categorical else app.number_input
    return next(each for each in fields if each.label.replace("\\", "") == attribute.name)


def enter(app, attribute, value):
    field(app, attribute).set_value(attribute.show(value) if attribute.categorical else value)


def test_a_row_is_explained_and_an_edit_is_followed(open_page, heart_study):
    app, source = open_page("patient", heart_study), explainer(heart_study)
    case = source.examine(source.cohort.values[0])
    assert "A model that never saw this patient said" in app.words
    assert diagnosis_sentence(case) in app.words
    flip = case.flip(source.fixed)
    for index in flip.changed:
        enter(app, case.attributes[index], flip.values[index])
    assert f"The model says: {case.classes[flip.label]}" in app.run().words
    app.press("Back to the recorded values")
    assert f"The model says: {case.classes[case.label]}" in app.words


@pytest.mark.parametrize(
    ("fold", "said"),
    [
        ("Among the prototypes", "lies nearer to"),
        ("Probabilities and Shapley values", "log odds"),
        ("What would change it", "not treatment advice"),
    ],
)
def test_every_explanation_opens(open_page, iris_study, fold, said):
    app = open_page("patient", iris_study)
    assert said not in app.words
    app.session_state[f"fold {fold}"] = True
    assert said in app.run().words
    assert not app.exception


def test_a_new_patient_is_asked_for_the_panels_tests_only(open_page, heart_study):
    app, source = view(open_page("patient", heart_study), "A new patient"), explainer(heart_study)
    assert len(app.selectbox) + len(app.number_input) == len(picked(heart_study).names) < 13
    assert "No diagnosis" in app.words
    enter(app, source.svm.attributes[0], source.cohort.values[0, 0])
    assert "The model says" in app.run().words
    assert "not measured" in app.words


def test_prototypes_that_disagree_with_the_svm_stay_behind_their_fold(open_page, heart_study):
    app = open_page("patient", replace(heart_study, pick=ALL_TESTS)).finish_job()
    source = explainer(app.study)
    values = source.cohort.values
    row = np.flatnonzero(source.svm.predict(values) != source.prototypes.predict(values))[0]
    app.number_input[0].set_value(int(row) + 1).run()
    assert f"The model says: {source.cohort.classes[source.svm.predict(values)[row]]}" in app.words
    assert len(app.get("plotly_chart")) == 1
    app.session_state["fold Among the prototypes"] = True
    assert "disagree on this patient" in app.run().warning[0].value


def test_a_file_is_scored_or_refused_by_name(open_page, heart_study):
    app = view(open_page("patient", heart_study), "A file of patients")
    frame, needed = heart_study.data.table.frame.head(7), picked(heart_study).names[0]
    app.file_uploader[0].set_value(
        ("new.csv", frame.to_csv(index=False).encode(), "text/csv")
    ).run()
    assert "7 patients" in app.words
    assert app.dataframe[0].value["reasons"].str.contains(" = ").all()
    lacking = frame.drop(columns=needed).to_csv(index=False).encode()
    app.file_uploader[0].set_value(("few.csv", lacking, "text/csv")).run()
    assert needed in app.error[0].value
