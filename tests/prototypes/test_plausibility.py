from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from svmea_core.data.examples import load_example
from svmea_core.explain.counterfactual import counterfactual
from svmea_core.explain.flags import training_ranges
from svmea_core.prototypes.derived import find_formulas
from svmea_core.prototypes.extraction import extract
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.svm.fitting import fit_model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

THYROID = load_example("hypothyroid")[0].cohort
TT4, T4U, FTI = "TT4 (nmol/L)", "T4U", "FTI"
NEEDS = {FTI: (TT4, T4U)}


def mirrored(cohort, needs=None):
    svm = fit_model(cohort, Recipe(), 1, -2)
    return finish(extract(svm, cohort, PrototypeSettings(), 0, needs or {}))


@pytest.mark.parametrize("needs", [NEEDS, None])
def test_an_index_agrees_with_its_sources_and_the_categories_occur_together(needs):
    cohort = THYROID.select(name for name in THYROID.names if name != "TBG")
    categorical = [j for j, attribute in enumerate(cohort.attributes) if attribute.categorical]
    for values in mirrored(cohort, needs).values:
        total, uptake, index = values[cohort.positions([TT4, T4U, FTI])]
        assert index == pytest.approx(total / uptake, rel=0.03)
        for pair in map(list, combinations(categorical, 2)):
            assert (cohort.values[:, pair] == values[pair]).all(axis=1).any()


def test_an_index_of_zero_is_corrected_too():
    (formula,), values = find_formulas(THYROID.select([FTI, TT4, T4U]), NEEDS), np.array([0, 60, 2])
    assert formula.corrected(values, 0, formula.excess(values)) == pytest.approx(30, rel=0.03)


def test_values_that_go_together_are_not_pulled_apart(make_cohort):
    rng = np.random.default_rng(0)
    shared, gap = rng.normal(size=(2, 500))
    values = np.column_stack([shared + gap / 6, shared - gap / 6, rng.normal(size=500)]).round(2)
    cohort = make_cohort(values, gap + values[:, 2] > 0)
    for first, second, _ in mirrored(cohort).values:
        assert abs(first - second) < np.abs(values[:, 0] - values[:, 1]).max()


def test_sums_and_products_are_found_and_mere_correlation_is_not(make_cohort):
    rng = np.random.default_rng(0)
    weight, height, protein, albumin = rng.normal([75, 1.7, 72, 42], [12, 0.1, 5, 4], (200, 4)).T
    related = weight + rng.normal(0, 4, 200)
    columns = [weight, height, protein, albumin, weight / height**2, protein - albumin, related]
    values = np.column_stack(columns).round(2)
    values[:5, 4], values[5:30, 1] = 250, np.nan
    index, rest = find_formulas(make_cohort(values, np.arange(200) % 2), {})
    assert (index.names, rest.names) == (("x4", "x0", "x1"), ("x5", "x2", "x3"))
    assert index.slopes == pytest.approx([1, -1, 2], abs=0.02)
    assert rest.slopes == pytest.approx([1, -1, 1], abs=0.02)
    assert find_formulas(load_example("pima")[0].cohort, {}) == ()


@pytest.mark.parametrize("panel", [(FTI, TT4, T4U), (FTI, TT4), (FTI,)])
def test_the_smallest_change_moves_an_index_through_its_sources(panel):
    cohort, formulas = THYROID.select([*panel, "TSH (mU/L)"]), find_formulas(THYROID, NEEDS)
    svm, ranges = fit_model(cohort, Recipe(), 1, -2), training_ranges(cohort)
    known = cohort.values[(cohort.values > 0).all(axis=1)]
    patients, moved = known[np.argsort(np.abs(known[:, 0] - 65))[:6]], 0
    for patient in patients:
        flip = counterfactual(svm, ranges, patient, range(len(panel)), formulas)
        assert svm.predict(flip.values[None])[0] == flip.label != svm.predict(patient[None])[0]
        index, *sources = (flip.values / patient)[: len(panel)]
        moved += 0 in flip.changed
        if sources:
            assert index == pytest.approx(sources[0] / np.prod(sources[1:]), rel=0.01)
    assert moved == len(patients)


def test_an_index_that_must_stay_holds_its_sources():
    cohort = THYROID.select([FTI, TT4, T4U])
    svm, formulas = fit_model(cohort, Recipe(), 1, -2), find_formulas(cohort, NEEDS)
    patient = np.array([64.0, 64, 1])
    assert counterfactual(svm, training_ranges(cohort), patient, [1, 2], formulas) is None
    unrelated = [replace(formulas[0], names=("other", TT4, T4U))]
    assert counterfactual(svm, training_ranges(cohort), patient, [1, 2], unrelated)
