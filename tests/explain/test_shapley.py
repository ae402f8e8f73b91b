from dataclasses import replace
from functools import partial
from itertools import product
from math import comb

import numpy as np
import pytest

import svmea_core as svmea
from svmea_core.data.examples import load_example
from svmea_core.explain import shapley as module
from svmea_core.explain.reasons import pushes
from svmea_core.explain.shapley import Background, log_odds
from svmea_core.svm.fitting import fit_model
from svmea_core.svm.recipe import Recipe
from svmea_core.svm.spec import SvmSpec


def shapley(svm, patient, rows, label, rival):
    return Background.of(svm, rows).shapley(patient, label, rival)


def mixtures(rows):
    """Every patient whose values each come from one of these rows."""
    return np.array(list(product(*rows.T)))


def by_definition(output, patient, background):
    """Each attribute's weighted mean gain over every coalition."""
    count = len(patient)
    worth = {
        held: output(np.where(held, patient, background)).mean()
        for held in product((False, True), repeat=count)
    }
    return [
        sum(
            (worth[(*held[:j], True, *held[j + 1 :])] - value) / comb(count - 1, sum(held)) / count
            for held, value in worth.items()
            if not held[j]
        )
        for j in range(count)
    ]


def test_equal_to_exhaustive_kernel_shap_on_pima():
    import shap

    cohort = load_example("pima")[0].cohort
    svm = fit_model(cohort, Recipe(), 1, -1)
    values = svm.encoder.impute(cohort.values)
    peer = shap.KernelExplainer(partial(log_odds, svm, label=1, rival=0), mixtures(values[:2]))
    for row in (100, 200, 300):
        expected = peer.shap_values(values[row], nsamples=2**8, l1_reg=False, silent=True)
        found = shapley(svm, cohort.values[row], cohort.values[:2], 1, 0)
        assert np.abs(found.values - expected).max() < 1e-6
        assert found.base == pytest.approx(peer.expected_value, abs=1e-6)


@pytest.mark.parametrize(
    ("example", "spec", "log_gamma"),
    [
        ("heart", SvmSpec(), 0),
        ("heart", SvmSpec(), 6),
        ("heart", SvmSpec("linear"), 0),
        ("iris", SvmSpec(scheme="ovo"), 0),
        ("iris", SvmSpec(scheme="ova"), 0),
    ],
)
def test_equal_to_the_definition_with_categories_and_several_classes(example, spec, log_gamma):
    cohort = load_example(example)[0].cohort
    cohort = cohort.select(cohort.names[:5])
    svm = fit_model(cohort, Recipe(spec=spec), 1, log_gamma)
    patient, background, rival = cohort.values[77], cohort.values[::60], len(cohort.classes) - 1
    output = partial(log_odds, svm, label=0, rival=rival)
    expected = by_definition(output, patient, mixtures(background))
    assert shapley(svm, patient, background, 0, rival).values == pytest.approx(expected, abs=1e-9)


def test_the_values_add_up_to_the_probability_on_show(heart_study):
    cohort = heart_study.cohort
    cohort = cohort.select(cohort.names[:6])
    svm = fit_model(cohort, Recipe(), 1, -1)
    found = shapley(svm, cohort.values[0], cohort.values[1:4], 0, 1)
    first, second = svm.probabilities(np.vstack([cohort.values[0], mixtures(cohort.values[1:4])])).T
    assert found.base == pytest.approx(np.log(first / second)[1:].mean(), abs=1e-4)
    assert found.base + found.values.sum() == pytest.approx(np.log(first / second)[0], abs=1e-4)


def test_fewer_nodes_lose_nothing_on_a_wide_model(make_cohort, monkeypatch):
    values = np.random.default_rng(0).normal(size=(80, 120))
    svm = fit_model(make_cohort(values, values[:, :5].sum(axis=1) > 0), Recipe(), 1, 1)
    svm = replace(svm, sigmoids=np.array([[1.0, 0.0]]))
    quick = shapley(svm, values[0], values[1:9], 1, 0).values
    monkeypatch.setattr(module, "_node_count", lambda attributes, spread, error: 60)
    assert quick == pytest.approx(shapley(svm, values[0], values[1:9], 1, 0).values, abs=1e-12)


@pytest.mark.parametrize("example", ["heart", "iris"])
def test_a_files_pushes_are_each_patients_shapley_values(example, monkeypatch):
    cohort = load_example(example)[0].cohort
    svm = fit_model(cohort, Recipe(), 1, 0)
    background, probabilities = Background.of(svm, cohort.values), svm.probabilities(cohort.values)
    orders = np.argsort(-probabilities / svm.thresholds, axis=1)
    exact = [background.shapley(cohort.values[i], *orders[i, :2]).values for i in range(0, 150, 9)]
    monkeypatch.setattr(module, "_PATIENTS", 64)
    monkeypatch.setattr(module, "_VECTORS", 16)
    found = pushes(background, cohort.values, probabilities)
    assert found[:150:9] == pytest.approx(np.array(exact), abs=2e-3)


@pytest.mark.parametrize("gamma", [0.05, 1, 8, 500])
@pytest.mark.parametrize("attributes", [1, 5, 12, 40])
def test_quick_pushes_hold_for_extreme_patients(make_cohort, monkeypatch, gamma, attributes):
    rng = np.random.default_rng(attributes)
    values = rng.normal(size=(120, attributes))
    svm = fit_model(make_cohort(values, values[:, 0] > 0), Recipe(), 1, 1)
    machine = replace(svm.machine, spec=replace(svm.machine.spec, gamma=gamma))
    svm = replace(svm, machine=machine, sigmoids=np.array([[1.0, 0.0]]))
    patients = np.vstack([values[:10], rng.choice([-9.0, 9.0], (10, attributes))])
    background = Background.of(svm, values)
    monkeypatch.setattr(module, "_UNCOMPILED", 0)
    quick = background.pushes(patients, 1, 0)
    monkeypatch.setattr(module, "_node_count", lambda attributes, spread, error: 20)
    exact = background.pushes(patients, 1, 0, quick=False)
    assert quick == pytest.approx(exact, abs=1e-4 * np.abs(machine.coefficients).max())


def test_a_kernel_without_shapley_values_still_gives_the_svms_own_reasons(make_cohort):
    values = np.random.default_rng(0).normal(size=(200, 3))
    svm = fit_model(make_cohort(values, values[:, 1] > 0), Recipe(spec=SvmSpec("polynomial")), 1, 0)
    clear = values[np.abs(values[:, 1]) > 1]
    found = pushes(Background.of(svm, values), clear, svm.probabilities(clear))
    assert (found.argmax(axis=1) == 1).all()


def test_the_compiled_and_the_plain_sums_agree(heart_study, monkeypatch):
    source, found = svmea.explainer(heart_study), []
    for most in (0, 10**9):
        monkeypatch.setattr("svmea_core.explain.shapley._UNCOMPILED", most)
        found.append(source.background.pushes(source.cohort.values[:20], 0, 1, quick=False))
    np.testing.assert_allclose(*found, atol=1e-10)
