from dataclasses import replace

import numpy as np

from svmea_core.study.panels import ALL_TESTS, picked
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.views.explanation.prototypes import cautions
from svmea_core.views.explanation.thresholds import thresholds_chart


def view(app, name):
    app.session_state["prototype view"] = name
    assert not app.run().exception
    return app


def test_the_page_explains_the_picked_panel(open_page, heart_study):
    app, extracted = open_page("prototypes", heart_study), heart_study[PROTOTYPES]
    assert picked(heart_study).name in app.subheader[0].value
    assert app.metric[0].value == f"{extracted.fidelity.value:.1%}"
    assert app.words.count("of the unseen patients it diagnosed") == len(extracted.model.labels)
    assert "one vote in a sum" in view(app, "Thresholds").words
    assert "The SVM itself leans most" in view(app, "Importance").words
    table = view(app, "In full").tables[0]
    assert set(table["Attribute"]) == set(picked(heart_study).names)


def test_another_pick_is_extracted_unasked_and_can_be_pruned(open_page, heart_study):
    app = open_page("prototypes", replace(heart_study, pick=ALL_TESTS)).finish_job()
    assert "All tests" in app.subheader[0].value
    assert len(view(app, "Thresholds").multiselect[0].value) == 4
    slider = view(app, "Pruning").slider[0]
    slider.set_value(slider.max)
    dropped = (view(app, "Pruning").tables[0] == "any").sum().sum()
    assert dropped > 0
    assert f"{dropped} of {app.study[PROTOTYPES].model.cares.size} thresholds" in app.words


def test_any_prototype_can_be_compared_with_those_of_other_classes(open_page, iris_study):
    app = view(open_page("prototypes", iris_study), "Thresholds")
    app.selectbox[0].set_value(0)
    own = iris_study.cohort.classes[0]
    assert f"favours {own}" in view(app, "Thresholds").words
    assert not any(own in option for option in app.selectbox[1].options)


def test_a_changed_setting_takes_effect(open_page, iris_study):
    app = open_page("prototypes", iris_study)
    app.session_state["extraction"] = True
    app.run().selectbox[0].set_value("decompositional")
    app.session_state["extraction"] = True
    app.run().finish_job()
    assert app.study.settings.prototypes.approach == "decompositional"
    assert app.study[PROTOTYPES] is not iris_study[PROTOTYPES]


def test_poor_fidelity_is_said(heart_study):
    extracted, classes = heart_study[PROTOTYPES], heart_study.cohort.classes
    answers = extracted.svm.predictions
    assert cautions(replace(extracted, predictions=answers), classes) == []
    assert "disagree on 100%" in cautions(replace(extracted, predictions=1 - answers), classes)[0]


def test_the_chart_marks_each_value_and_turning_point_in_the_patients_units(iris_study):
    extracted, cohort = iris_study[PROTOTYPES], iris_study.cohort
    model, pair, index = extracted.model, extracted.pair, extracted.ranking[0]
    spread, first, _, second, turn = thresholds_chart(extracted, cohort, pair, (index,)).data
    assert [first.x[0], second.x[0]] == model.values[list(pair), index].tolist()
    assert turn.x[0] == model.turning_points(*pair)[index]
    assert np.isclose(sum(spread.y), 1)
