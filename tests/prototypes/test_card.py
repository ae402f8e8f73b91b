from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from svmea_core.data.cohort import Attribute
from svmea_core.data.examples import load_example
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.prototypes.card.bands import bands, usual_range
from svmea_core.prototypes.card.candidates import Candidates, roundest
from svmea_core.prototypes.card.fitting import fit_card
from svmea_core.prototypes.card.regression import RIDGE, Regression
from svmea_core.prototypes.card.validation import validate_card
from svmea_core.prototypes.extraction import extract
from svmea_core.prototypes.pruning import prune
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.study.panels import picked
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.svm.fitting import fit_model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

BALANCED = OperatingPoint()


def fitted(cohort, point=BALANCED, log_gamma=-2, level=0):
    svm = fit_model(cohort, Recipe(), 1, log_gamma).at(point)
    prototypes = prune(finish(extract(svm, cohort, PrototypeSettings(), 0)), level)
    return svm, prototypes, fit_card(svm, prototypes, cohort, point, 0)


@pytest.mark.parametrize("level", [0, 15])
@pytest.mark.parametrize("example", ["pima", "heart", "hepatitis", "iris"])
def test_a_card_is_short_and_never_contradicts_the_prototypes(example, level):
    cohort = load_example(example)[0].cohort
    svm, prototypes, card = fitted(cohort, level=level)
    assert 0 < len(card.lines) <= 12
    assert (card.predict(cohort.values) == svm.predict(cohort.values)).mean() > 0.88
    held = prototypes.values[np.argsort(prototypes.labels)]
    assert len(held) == len(cohort.classes)
    for line in card.lines:
        j, points = line.attribute, np.zeros(len(held))
        points[list(card.labels)] = line.points
        along = held[:, j] == line.level if cohort.attributes[j].categorical else held[:, j]
        assert prototypes.used[j]
        assert 0 < np.abs(points).max() <= 9
        assert len(set(held[:, j])) > 1
        assert not along.any() or (along[:, None] > along)[points[:, None] > points].all()


def test_a_threshold_is_found_and_is_round(make_cohort):
    values = np.random.default_rng(0).uniform(0, 100, (600, 3)).round(2)
    _, _, card = fitted(make_cohort(values, values[:, 2] > 60), log_gamma=-4)
    assert all(line.level == round(line.level) for line in card.lines)
    assert (card.predict(values) == (values[:, 2] > 60)).mean() > 0.96


def test_categories_that_no_prototype_holds_get_lines_too(make_cohort):
    values = (np.arange(360.0) % 9)[:, None]
    cohort = make_cohort(values, values[:, 0] % 2)
    cohort = replace(cohort, attributes=(Attribute("x0", tuple("abcdefghi")),))
    assert np.array_equal(fitted(cohort)[2].predict(values), cohort.labels)


def test_a_class_on_both_sides_of_another_has_points_both_ways(make_cohort):
    values = np.random.default_rng(0).uniform(0, 100, (600, 2)).round(2)
    svm, _, card = fitted(make_cohort(values, np.abs(values[:, 0] - 50) > 25), log_gamma=0)
    signs = {(line.level > 50, line.points[0] > 0) for line in card.lines if not line.attribute}
    assert signs == {(False, False), (True, True)}
    assert (card.predict(values) == svm.predict(values)).mean() > 0.93


@pytest.mark.parametrize(("aim", "label"), [("sensitivity", 1), ("specificity", 0)])
def test_the_cutoff_reaches_the_target(aim, label):
    cohort = load_example("pima")[0].cohort
    _, _, card = fitted(cohort, OperatingPoint(aim, 0.95))
    among = (cohort.labels == cohort.positive) == label
    assert 0.95 <= (card.predict(cohort.values) == cohort.labels)[among].mean() < 0.99


def test_a_missing_value_scores_as_the_one_that_the_svm_assumes(heart_study):
    card, svm = heart_study[CARD].card, picked(heart_study).validated.model
    values = svm.values_of(heart_study.cohort)
    values[np.random.default_rng(0).random(values.shape) < 0.3] = np.nan
    assert np.array_equal(card.totals(values), card.totals(svm.encoder.impute(values)))


@pytest.mark.parametrize("classes", [2, 3])
def test_an_svm_with_one_answer_has_an_empty_card(make_cohort, classes):
    values = np.random.default_rng(0).random((60, 2))
    cohort = make_cohort(values, np.arange(60) % classes)
    svm = replace(fit_model(cohort, Recipe(), 0, -2), thresholds=np.array([1e-9, 1, 1][:classes]))
    card = fit_card(svm, finish(extract(svm, cohort, PrototypeSettings(), 0)), cohort, BALANCED, 0)
    assert (card.lines, set(card.predict(values))) == ((), {0})
    assert sum(band.patients or 0 for band in bands(card, cohort)) == 60


@pytest.mark.parametrize("classes", [2, 4])
def test_the_regression_matches_a_general_optimiser(classes):
    rng = np.random.default_rng(classes)
    met, favoured = (rng.random((6, 400)) < 0.4) * 1.0, np.eye(classes)[np.arange(6) % classes]
    targets = softmax((favoured.T * [2, 1, -1, 3, 0.5, -2]) @ met, axis=0)

    def loss(weights):
        start, terms = np.r_[0, weights[: classes - 1]], weights[classes - 1 :]
        scores = start[:, None] + (favoured.T * terms) @ met
        return -(targets * log_softmax(scores, axis=0)).sum() / 400 + RIDGE / 2 * weights @ weights

    zeros, each = np.zeros(classes + 5), np.arange(6)
    expected = minimize(loss, zeros, bounds=[(None, None)] * (classes - 1) + [(0, None)] * 6)
    offered = Candidates(each, each, met.astype("f4"), each, favoured.astype("f4"))
    found = Regression(offered, targets).fit(each, zeros)
    assert loss(found.weights) == pytest.approx(expected.fun, abs=3e-4)
    assert found.weights[-6:].min() >= 0


@given(st.integers(-9999, 9999), st.integers(1, 3000), st.integers(0, 4))
def test_a_threshold_is_the_roundest_recordable_number_of_its_stretch(low, width, decimals):
    scale = 10**decimals
    found = roundest(low / scale, (low + width) / scale, decimals)
    inside = range(low + 1, low + width + 1)
    assert found == round(found * scale) / scale
    assert round(found * scale) in inside
    for step in (5, 10, 50, 100, 1000):
        assert round(found * scale) % step == 0 or all(number % step for number in inside)


def test_each_fold_has_a_card_that_never_saw_its_rows(heart_study):
    cohort, validated = heart_study.cohort, picked(heart_study).validated
    before, extracted = heart_study[CARD], heart_study[PROTOTYPES]
    hidden = before.held_out.folds == 0
    spoilt = replace(cohort, labels=np.where(hidden, 1 - cohort.labels, cohort.labels))
    again = finish(validate_card(validated, extracted, spoilt, BALANCED, 0)).held_out.probabilities
    assert np.array_equal(again[hidden], before.held_out.probabilities[hidden])
    assert not np.array_equal(again, before.held_out.probabilities)
    alike = before.held_out.predictions == validated.held_out.first(1).predictions
    assert before.agreement.value == pytest.approx(alike.mean())


def test_bands_cover_every_total_and_give_the_observed_risk(heart_study):
    card, cohort = heart_study[CARD].card, heart_study.cohort
    totals, found = card.totals(cohort.select(card.names).values)[:, 0], bands(card, cohort)
    assert [band.low for band in found] == [None, *(band.high + 1 for band in found[:-1])]
    assert card.cutoff in [band.low for band in found]
    for band in found:
        inside = np.ones(len(totals), bool) if band.low is None else totals >= band.low
        inside &= band.high is None or totals <= band.high
        assert band.patients == inside.sum() >= 20
        assert band.risk == pytest.approx((cohort.labels[inside] == cohort.positive).mean())


def test_the_risks_follow_a_stated_prevalence(heart_study):
    card, cohort = heart_study[CARD].card, heart_study.cohort
    ill = (cohort.labels == cohort.positive).mean()
    for found, rare in zip(bands(card, cohort), bands(card, cohort, 0.05), strict=True):
        weighted = found.risk * 0.05 / ill
        assert rare.risk == pytest.approx(
            weighted / (weighted + (1 - found.risk) * 0.95 / (1 - ill))
        )


def test_a_range_shows_no_patients_value_and_catches_other_units(make_cohort):
    values = np.random.default_rng(0).lognormal(4.5, 0.4, (300, 1)).round(2)
    values[0] = 1234.56
    low, high = usual_range(make_cohort(values, np.arange(300) % 2), "x0")
    assert 10 < low <= np.quantile(values, 0.01) < np.quantile(values, 0.99) <= high < 1234
    assert low % 10 == high % 10 == 0
    assert usual_range(make_cohort(values[:8], np.arange(8) % 2), "x0") is None
