from dataclasses import replace

import numpy as np

from svmea_core import CARD, STAGED, card_html
from svmea_core.study.panels import ALL_TESTS, picked
from svmea_core.study.steps.protocols import with_protocol
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.views.explanation.prototypes import cautions
from svmea_core.views.explanation.thresholds import thresholds_chart


def view(app, name):
    app.session_state[f"fold {name}"] = True
    assert not app.run().exception
    return app


def test_the_page_opens_with_the_picked_panels_card(open_page, heart_study):
    app, extracted = open_page("prototypes", heart_study), heart_study[PROTOTYPES]
    card = heart_study[CARD].card
    assert picked(heart_study).name in app.subheader[0].value
    assert len(app.tables[0]) == len(card.lines)
    assert f"{card.cutoff} or more means “Heart disease”".replace("-", "−") in app.words
    assert "The 2 prototypes behind it" in app.words
    assert app.download("Download the card") == card_html(heart_study)
    assert not app.tabs
    assert view(app, "Fidelity to the SVM").metric[0].value == f"{extracted.fidelity.value:.1%}"
    assert "one vote in a sum" in view(app, "Turning points").words
    assert "The SVM itself leans most" in view(app, "Importance").words
    assert view(app, "Every value").words.count("of the unseen patients it diagnosed") == 2
    assert set(app.tables[2]["Attribute"]) == set(picked(heart_study).names)


def test_another_pick_is_extracted_unasked_and_its_card_follows_the_pruning(open_page, heart_study):
    app = open_page("prototypes", replace(heart_study, pick=ALL_TESTS)).finish_job()
    assert "All tests" in app.subheader[0].value
    before = app.tables[0]
    assert len(view(app, "Turning points").multiselect[0].value) == 4
    slider = view(app, "Pruning").slider[0]
    slider.set_value(slider.max)
    model = view(app, "Pruning").study[PROTOTYPES].model
    assert f"{(~model.cares).sum()} of {model.cares.size} values" in app.words
    assert len(app.tables[0]) < len(before)
    assert model.used[list(app.study[CARD].card.used)].all()
    assert (view(app, "Every value").tables[2] == "any").sum().sum() == (~model.cares).sum() > 0


def test_a_protocol_has_a_card_for_each_stage(open_page, heart_study):
    offer = next(offer for offer in reversed(heart_study[STAGED].offers) if offer.staged)
    app = view(open_page("prototypes", with_protocol(heart_study, offer)), "A card for each stage")
    words = view(app.finish_job(), "A card for each stage").words
    assert words.count("By itself, on unseen patients") == len(offer.protocol.stages)
    assert "Go on to stage 2" in app.download("Download the stages' cards")


def test_any_prototype_can_be_compared_with_those_of_other_classes(open_page, iris_study):
    app = view(open_page("prototypes", iris_study), "Turning points")
    app.selectbox[0].set_value(0)
    own = iris_study.cohort.classes[0]
    assert f"favours {own}" in view(app, "Turning points").words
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
