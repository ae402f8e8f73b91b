from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from svmea_core.data.cohort import Attribute
from svmea_core.data.examples import load_example
from svmea_core.errors import InputError
from svmea_core.parallel import workers
from svmea_core.prototypes.extraction import extract, learn_from_labels, question
from svmea_core.prototypes.queries import synthesise
from svmea_core.prototypes.settings import CLIMBS, PLAIN, PrototypeSettings
from svmea_core.prototypes.validation import validate_prototypes
from svmea_core.study.panels import ALL_TESTS, picked
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.svm.fitting import fit_model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

DEFAULT = PrototypeSettings()


def mirror(cohort, settings=DEFAULT, log_gamma=-2):
    svm = fit_model(cohort, Recipe(), log_c=1, log_gamma=log_gamma)
    return svm, finish(extract(svm, cohort, settings, seed=0))


def fidelity(svm, prototypes, values):
    return (prototypes.predict(values) == svm.predict(values)).mean()


@pytest.mark.parametrize("example", ["pima", "heart", "hepatitis", "iris", "hypothyroid"])
def test_prototypes_are_plausible_patients_of_their_class(example):
    cohort = load_example(example)[0].cohort
    _, model = mirror(cohort)
    assert set(model.labels) == set(cohort.labels)
    assert np.bincount(model.labels).max() <= 3
    for label, values in zip(model.labels, model.values, strict=True):
        seen = cohort.values[cohort.labels == label].T
        for attribute, value, column in zip(cohort.attributes, values, seen, strict=True):
            if attribute.categorical:
                assert value in column
            else:
                assert np.nanmin(column) <= value <= np.nanmax(column)
                assert value == round(value, attribute.decimals)


def test_default_beats_a_tree_and_plain_coevolution_on_unseen_patients():
    cohort = load_example("pima")[0].cohort
    training, unseen = cohort.take(np.arange(400)), cohort.values[400:]
    svm, model = mirror(training)
    _, plain = mirror(training, PrototypeSettings(per_class=1, synthetic=0, refine=False))
    queries = synthesise(training.values, training.labels, 6000, np.random.default_rng(0))
    tree = DecisionTreeClassifier(max_leaf_nodes=12, random_state=0)
    tree.fit(queries, svm.predict(queries))
    assert 1 - fidelity(svm, model, unseen) < 0.6 * (1 - fidelity(svm, tree, unseen))
    assert fidelity(svm, model, unseen) > fidelity(svm, plain, unseen) > 0.85
    assert plain.weights == pytest.approx(1 / 8)


def test_a_threshold_is_recovered_with_one_prototype_per_class(make_cohort):
    values = np.random.default_rng(0).uniform(0, 100, (600, 4)).round(2)
    _, model = mirror(make_cohort(values, values[:, 2] > 60), log_gamma=-4)
    assert model.labels.tolist() == [0, 1]
    assert model.turning_points(0, 1)[2] == pytest.approx(60, abs=4)
    assert model.importance(values)[2] > 0.8


def test_a_class_on_both_sides_of_another_gets_two_prototypes(make_cohort):
    values = np.random.default_rng(0).uniform(0, 100, (600, 2)).round(2)
    svm, model = mirror(make_cohort(values, np.abs(values[:, 0] - 50) > 25), log_gamma=0)
    ill = model.values[model.labels == 1, 0]
    assert ill.min() < 25 < 75 < ill.max()
    assert fidelity(svm, model, values) > 0.96


@pytest.mark.parametrize(("count", "ill"), [(4, [0]), (4, [0, 3]), (9, [4]), (9, range(1, 9))])
def test_a_single_categorical_attribute_is_mirrored_despite_ties(make_cohort, count, ill):
    values = (np.arange(360.0) % count)[:, None]
    cohort = make_cohort(values, np.isin(values[:, 0], ill))
    cohort = replace(cohort, attributes=(Attribute("x0", tuple("abcdefghi"[:count])),))
    assert fidelity(*mirror(cohort), values) == 1


def test_many_classes(make_cohort):
    rng, labels = np.random.default_rng(0), np.arange(500) % 50
    values = (3 * rng.normal(size=(50, 6))[labels] + rng.normal(size=(500, 6)) / 2).round(2)
    svm, model = mirror(make_cohort(values, labels), replace(DEFAULT, synthetic=1000), 1)
    assert len(set(model.labels)) == 50
    assert fidelity(svm, model, values) > 0.95


def test_constant_and_unrecorded_attributes_do_no_harm(make_cohort):
    labels = np.arange(80) % 2
    values = np.zeros((80, 4))
    values[:, 0] = labels + np.random.default_rng(0).normal(size=80).round(2) / 4
    values[:, 1] = np.nan
    values[labels == 1, 2] = np.nan
    cohort = make_cohort(values, labels)
    cohort = replace(cohort, attributes=(*cohort.attributes[:3], Attribute("x3", ("only",))))
    svm, model = mirror(cohort)
    assert model.importance(values) == pytest.approx([1, 0, 0, 0])
    assert fidelity(svm, model, values) > 0.97


def test_an_svm_with_one_answer_has_one_prototype(make_cohort):
    values = np.random.default_rng(0).random((60, 2))
    cohort = make_cohort(values, np.arange(60) % 2)
    svm = replace(fit_model(cohort, Recipe(), 0, -2), thresholds=np.array([1e-9, 1]))
    model = finish(extract(svm, cohort, DEFAULT, seed=0))
    assert model.labels.tolist() == [0]
    assert not model.importance(values).any()


def test_progress_rises_and_carries_the_trace(heart_study):
    seen = []
    finish(
        extract(picked(heart_study).validated.model, heart_study.cohort.in_order(), DEFAULT, 0),
        seen.append,
    )
    fractions = [progress.fraction for progress in seen]
    assert fractions == sorted(fractions)
    assert fractions[-1] <= 1
    assert seen[-1].snapshot == heart_study[PROTOTYPES].trace


def test_fidelity_compares_each_fold_with_its_own_svm(heart_study):
    extracted, validated = heart_study[PROTOTYPES], picked(heart_study).validated
    agreed = 0
    for fold, svm in enumerate(validated.fold_models[:5]):
        values = svm.values_of(heart_study.cohort.take(validated.held_out.first(1).folds == fold))
        agreed += (extracted.fold_models[fold].predict(values) == svm.predict(values)).sum()
    assert extracted.fidelity.value == pytest.approx(agreed / len(heart_study.cohort))
    assert extracted.model.names == picked(heart_study).names


def test_a_fold_never_sees_its_held_out_rows_whatever_the_workers(heart_study):
    cohort, validated = heart_study.cohort, picked(heart_study).validated
    hidden = validated.held_out.first(1).folds == 0
    spoilt = replace(
        cohort,
        values=np.where(hidden[:, None], cohort.values[::-1], cohort.values),
        labels=np.where(hidden, 1 - cohort.labels, cohort.labels),
    )
    with workers(1):
        again = finish(validate_prototypes(validated, spoilt, DEFAULT, seed=0)).fold_models
    before = heart_study[PROTOTYPES].fold_models
    assert np.array_equal(again[0].values, before[0].values)
    assert np.array_equal(again[0].weights, before[0].weights)
    assert not np.array_equal(again[1].weights, before[1].weights)


def test_another_pick_needs_its_own_prototypes(heart_study):
    assert replace(heart_study, pick=ALL_TESTS).out_of_date(PROTOTYPES)


def test_settings_past_their_limits_are_refused():
    with pytest.raises(InputError, match="between 1 and 3"):
        PrototypeSettings(per_class=4)


def test_a_very_wide_model_is_narrowed_to_what_its_answers_follow(make_cohort):
    labels = np.arange(80) % 2
    values = np.random.default_rng(0).normal(size=(80, 400)).round(2)
    values[:, -20:] += 2 * labels[:, None]
    svm, model = mirror(make_cohort(values, labels), replace(DEFAULT, synthetic=200))
    assert model.cares.any(axis=0).sum() == 200
    assert model.cares[:, -20:].all()
    assert fidelity(svm, model, values) == 1


def test_decompositional_extraction_sees_only_the_support_vectors(heart_study):
    svm, cohort = picked(heart_study).validated.fold_models[0], heart_study.cohort
    settings = replace(PLAIN, approach="decompositional")
    taught, _ = finish(question(svm, cohort, settings, seed=0))
    vectors = svm.values_of(cohort)[np.sort(svm.support_rows)]
    assert np.array_equal(taught.values, vectors)
    assert np.array_equal(taught.answers, svm.predict(vectors))
    assert fidelity(svm, finish(extract(svm, cohort, settings, 0)), svm.values_of(cohort)) > 0.85


@pytest.mark.parametrize("settings", [PLAIN, replace(DEFAULT, archive=5)])
def test_the_hill_climber_keeps_what_matters_with_no_svm(make_cohort, settings):
    values = np.random.default_rng(0).uniform(0, 100, (900, 8)).round(1)
    labels = values[:, 2] + values[:, 5] > 100
    training = make_cohort(values[:600], labels[:600])
    model = finish(learn_from_labels(training, replace(settings, climbs=CLIMBS), seed=0))
    assert model.cares[:, [2, 5]].all()
    assert model.cares[0].sum() <= 5
    assert (model.predict(values[600:]) == labels[600:]).mean() > 0.9
