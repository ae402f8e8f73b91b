from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmea_core import open_prototypes, open_study, predict, prototypes_json, save_study
from svmea_core.data.cohort import Attribute
from svmea_core.data.scaling import fit_encoder
from svmea_core.prototypes.extraction import extract
from svmea_core.prototypes.model import PrototypeModel, Scale
from svmea_core.prototypes.pruning import LEVELS, gaps, prune, suggest
from svmea_core.prototypes.pruning_curve import validate_pruning
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.prototypes.stability import fold_importance, records, svm_importance, variation
from svmea_core.prototypes.validation import validate_prototypes
from svmea_core.study.panels import ALL_TESTS, picked
from svmea_core.study.patient import explainer
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.prototypes import PROTOTYPES, with_pruning
from svmea_core.study.steps.svm import SVM
from svmea_core.svm.fitting import fit_model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish


@given(st.integers(0, 1000), st.integers(2, 4), st.sampled_from(LEVELS.tolist()))
def test_even_weights_give_the_books_algorithm(seed, classes, level):
    values = np.random.default_rng(seed).random((classes, 5))
    attributes = tuple(Attribute(f"x{j}") for j in range(5))
    scale = Scale(attributes, fit_encoder(np.array([[0.0] * 5, [1.0] * 5]), attributes, "minmax"))
    model = PrototypeModel(scale, np.arange(classes), values, values > -1, np.full(5, 0.2))
    for row, cares in zip(values, prune(model, level).cares, strict=True):
        gaps = [abs(row[j] - values[:, j].mean()) for j in range(5)]
        assert cares.tolist() == [max(gaps) <= level / 100 or gap >= level / 100 for gap in gaps]


def test_the_suggested_level_drops_noise_and_keeps_the_signal(make_cohort):
    values = np.random.default_rng(0).uniform(0, 100, (900, 6)).round(1)
    cohort = make_cohort(values[:600], values[:600, 1] + values[:600, 4] > 100)
    svm = fit_model(cohort, Recipe(), 3, -4)
    model = finish(extract(svm, cohort, PrototypeSettings(), 0))
    pruned = prune(model, LEVELS[suggest(model, svm, cohort.values)])
    assert pruned.cares[:, [1, 4]].all()
    assert pruned.cares.any(axis=0).sum() <= 3
    assert (pruned.predict(values[600:]) == svm.predict(values[600:])).mean() > 0.95


def test_the_curves_come_from_each_folds_own_prototypes_and_suggestion(heart_study):
    validated = heart_study[SVM]
    cohort = heart_study.cohort.select(validated.model.names)
    extracted = finish(validate_prototypes(validated, cohort, PrototypeSettings(synthetic=1000), 0))
    pruning = validate_pruning(extracted, validated, cohort)
    assert pruning.fidelity[0] == pytest.approx(extracted.fidelity.value)
    middle, right, agreed = len(pruning.levels) // 2, 0, 0
    for fold, svm in enumerate(validated.fold_models[:5]):
        model, unseen = extracted.fold_models[fold], validated.held_out.first(1).folds == fold
        values = cohort.values[unseen]
        right += (prune(model, LEVELS[middle]).predict(values) == cohort.labels[unseen]).sum()
        level = LEVELS[suggest(model, svm, cohort.values[~unseen])]
        agreed += (prune(model, level).predict(values) == svm.predict(values)).sum()
    assert pruning.accuracy[middle] == pytest.approx(right / len(cohort))
    assert pruning.suggested_fidelity == pytest.approx(agreed / len(cohort))
    assert pruning.dropped[middle] == (~prune(extracted.model, LEVELS[middle]).cares).sum() > 0


def test_a_cards_record_is_held_out(iris_study):
    extracted, cohort = iris_study[PROTOTYPES], iris_study.cohort
    assert extracted.model.labels.tolist() == [0, 1, 2]
    for label, record in enumerate(records(extracted, cohort)):
        given = extracted.predictions == label
        assert record.value == pytest.approx((cohort.labels[given] == label).mean())


def test_folds_that_repeat_the_model_show_no_variation(heart_study):
    extracted, cohort = heart_study[PROTOTYPES], heart_study.cohort
    model, pair = extracted.model, extracted.pair
    same = replace(extracted, fold_models=(model, model))
    varied = variation(same, cohort, pair)
    np.testing.assert_array_equal(varied.values[1], model.values[list(pair)])
    np.testing.assert_array_equal(varied.turning_points[0], model.turning_points(*pair))
    assert fold_importance(same, cohort)[1] == pytest.approx(extracted.importance)


def test_the_svms_importance_is_zero_for_an_attribute_it_cannot_see(heart_study):
    svm = picked(heart_study).validated.model
    levels = svm.encoder.levels.copy()
    blind = int(np.flatnonzero(svm.encoder.widths == 1)[0])
    levels[blind] = 0.5
    svm = replace(svm, encoder=replace(svm.encoder, levels=levels))
    importance = svm_importance(heart_study[PROTOTYPES], svm, heart_study.cohort)
    assert np.flatnonzero(importance == 0).tolist() == [blind]
    assert importance.sum() == pytest.approx(1)


def test_the_chosen_pruning_is_the_model_everywhere(iris_study, tmp_path):
    iris_study = replace(iris_study, pick=ALL_TESTS).run(PROTOTYPES)
    whole, table = iris_study[PROTOTYPES], iris_study.data.table
    gap = np.sort(gaps(whole.model).ravel())[whole.model.cares.size // 2]
    study = with_pruning(iris_study, float(np.ceil(100 * gap))).run(CARD)
    extracted, level = study[PROTOTYPES], study.settings.prototypes.pruning
    assert not extracted.model.cares.all()
    for pruned, before in zip(extracted.models, whole.models, strict=True):
        assert pruned.values is before.values
        assert np.array_equal(pruned.cares, prune(before, level).cares)
    assert explainer(study).prototypes is extracted.model
    (tmp_path / "shared.json").write_text(prototypes_json(study), encoding="utf-8")
    shared = open_prototypes(tmp_path / "shared.json")
    assert shared.fidelity == extracted.fidelity
    values = np.random.default_rng(0).uniform(0, 8, (2000, len(shared.names)))
    assert np.array_equal(shared.model.predict(values), extracted.model.predict(values))
    said = predict(study, table)["prototype_prediction"]
    assert said.tolist() == shared.predict(table.frame)["prototype_prediction"].tolist()
    save_study(study, tmp_path / "pruned.svmea")
    again = with_pruning(open_study(tmp_path / "pruned.svmea"), 0).run(PROTOTYPES)[PROTOTYPES]
    assert np.array_equal(again.predictions, whole.predictions)
