"""fit_machine and CrossValidator against scikit-learn's SVC and the optimality conditions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from svmea_core.errors import InputError
from svmea_core.svm import machine, workspace
from svmea_core.svm.crossval import CrossValidator
from svmea_core.svm.machine import fit_machine
from svmea_core.svm.schemes import vote
from svmea_core.svm.solver import Solver
from svmea_core.svm.spec import SvmSpec

SPECS = [
    SvmSpec("rbf", C=4, gamma=2),
    SvmSpec("linear", C=2),
    SvmSpec("polynomial", gamma=0.5, degree=3, coef0=1),
    SvmSpec("sigmoid", C=8, gamma=0.05, coef0=-0.5),
]


def table(n=400, k=2, d=6, levels=None, seed=0):
    """Overlapping, unequal classes in [0, 1], optionally rounded to a few levels."""
    shares = np.arange(1, k + 1) / np.arange(1, k + 1).sum()
    X, y = make_classification(
        n, d, n_informative=4, n_redundant=0, n_classes=k, weights=shares, random_state=seed
    )
    X = minmax_scale(X)
    return (X if levels is None else np.round(X * (levels - 1)) / (levels - 1)), y


def svc(spec, weights):
    return SVC(
        kernel=spec.kernel.replace("polynomial", "poly"),
        C=spec.C,
        gamma=spec.gamma,
        degree=spec.degree,
        coef0=spec.coef0,
        class_weight=dict(enumerate(weights)),
        decision_function_shape="ovo",
    )


def held_out(X, y, k, folds, weights, spec):
    validator = CrossValidator(X, y, k, folds, weights, spec)
    return validator.decisions(np.ones((1, X.shape[1]), bool), [spec.C], [spec.gamma])[0]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.kernel)
@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("levels", [None, 4], ids=["continuous", "duplicates"])
def test_a_machine_agrees_with_svc(spec, k, levels):
    X, y = table(k=k, levels=levels)
    weights = len(y) / k / np.bincount(y)
    # Off the lattice: some of its points lie exactly on a linear boundary, where no side is right.
    new = np.random.default_rng(0).uniform(0.2, 0.8, (5000, 6))
    ours = fit_machine(X, y, k, spec, weights).decision(new)
    theirs = svc(spec, weights).fit(X, y)
    values = theirs.decision_function(new)
    np.testing.assert_allclose(ours, values[:, None] if k == 2 else -values, atol=0.02)
    assert np.mean(vote("ovo", ours, k) == theirs.predict(new)) >= 0.999


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.kernel)
@pytest.mark.parametrize("scheme", ["ovo", "ova"])
def test_held_out_values_are_those_of_machines_fitted_on_the_other_folds(spec, scheme):
    X, y = table(k=3, levels=5)
    spec, weights, folds = replace(spec, scheme=scheme), np.array([2, 1.1, 0.7]), np.arange(400) % 4
    values = held_out(X, y, 3, folds, weights, spec)
    for fold in range(4):
        held = folds == fold
        expected = fit_machine(X[~held], y[~held], 3, spec, weights).decision(X[held])
        np.testing.assert_allclose(values[held], expected, atol=0.02)


@pytest.mark.parametrize("name", ["breast_cancer", "digits", "discrete"])
def test_random_candidates_agree_with_svc(name):
    X, y = {
        "breast_cancer": lambda: load_breast_cancer(return_X_y=True),
        "digits": lambda: load_digits(n_class=3, return_X_y=True),
        "discrete": lambda: table(600, levels=3),
    }[name]()
    X, k, rng = minmax_scale(X), y.max() + 1, np.random.default_rng(1)
    weights, folds = len(y) / k / np.bincount(y), rng.integers(5, size=len(y))
    masks = rng.random((16, X.shape[1])) < 0.4
    masks[:, 2] = True
    Cs, gammas = 2 ** rng.uniform(-3, 7, 16), 2 ** rng.uniform(-5, 2, 16) / (masks @ X.var(axis=0))
    values = CrossValidator(X, y, k, folds, weights, SvmSpec()).decisions(masks, Cs, gammas)
    theirs = [
        cross_val_predict(
            svc(SvmSpec(C=C, gamma=gamma), weights), X[:, mask], y, cv=PredefinedSplit(folds)
        )
        for mask, C, gamma in zip(masks, Cs, gammas, strict=True)
    ]
    assert values.dtype == np.float32
    assert np.mean(vote("ovo", values, k) == theirs) >= 0.999


def test_one_against_all_agrees_with_svc_task_by_task():
    X, y = table(k=3)
    spec, weights = SvmSpec(scheme="ova", C=3, gamma=2), np.array([2, 1, 0.5])
    values = fit_machine(X, y, 3, spec, weights).decision(X)
    for task in range(3):
        theirs = SVC(C=3, gamma=2).fit(X, y == task, sample_weight=weights[y])
        np.testing.assert_allclose(values[:, task], theirs.decision_function(X), atol=0.01)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    n=st.integers(2, 90),
    d=st.integers(1, 4),
    levels=st.sampled_from([1, 2, 3, 1000]),
    log_C=st.integers(-6, 7),
    spec=st.sampled_from(SPECS[:3]),
    seed=st.integers(0, 999),
)
def test_the_duality_gap_closes(n, d, levels, log_C, spec, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(levels, size=(n, d)) / levels, np.r_[0, 1, rng.integers(2, size=n - 2)]
    weights, sides = rng.choice([0.3, 1, 4], 2), 2 * y - 1
    fitted = fit_machine(X, y, 2, replace(spec, C=2.0**log_C), weights)
    caps, values = 2.0**log_C * weights[y], fitted.decision(X)[:, 0]
    beta = np.zeros(n)
    beta[fitted.rows] = fitted.coefficients[:, 0]
    norm = beta @ (values - fitted.intercepts[0])
    _, point = np.unique(X, axis=0, return_inverse=True)
    net, high, low = (np.bincount(point, each) for each in (beta, caps * y, -caps * (1 - y)))
    assert abs(beta.sum()) <= 1e-8 * caps.sum()
    assert ((net >= low * (1 + 1e-9) - 1e-9) & (net <= high * (1 + 1e-9) + 1e-9)).all()
    primal = norm / 2 + caps @ np.maximum(1 - sides * values, 0)
    dual = (high - low - abs(net - high - low)).sum() - norm / 2
    assert -1e-6 <= (primal - dual) / caps.sum() <= 1e-3


def test_a_candidate_does_not_depend_on_its_batch():
    X, y = table(k=3, levels=6)
    rng = np.random.default_rng(0)
    masks, Cs, gammas = rng.random((8, 6)) < 0.5, 2 ** rng.uniform(-3, 7, 8), rng.uniform(1, 9, 8)
    arguments = X, y, 3, np.arange(400) % 5, np.ones(3), SvmSpec()
    together = CrossValidator(*arguments).decisions(masks, Cs, gammas)
    for c in range(8):
        alone = CrossValidator(*arguments).decisions(masks[[c]], Cs[[c]], gammas[[c]])
        np.testing.assert_array_equal(alone[0], together[c])


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.kernel)
def test_held_out_labels_do_not_change_held_out_values(spec):
    X, y = table()
    folds, weights = np.arange(400) % 5, np.array([1.5, 0.75])
    before = held_out(X, y, 2, folds, weights, spec)
    after = held_out(X, np.where(folds == 4, 1 - y, y), 2, folds, weights, spec)
    np.testing.assert_allclose(after[folds == 4], before[folds == 4], atol=0.01)


@pytest.mark.parametrize(("C", "gamma"), [(2**-8, 2**-8), (2**-3, 2**-5), (1, 1), (128, 8)])
def test_random_labels_are_ranked_by_chance(C, gamma):
    """Even where all decision values lie within the tolerance of each other."""
    rng, folds, areas = np.random.default_rng(0), np.arange(300) % 5, []
    for _ in range(40):
        X, y = rng.random((300, 5)), (rng.random(300) < 0.35).astype(int)
        values = held_out(X, y, 2, folds, np.ones(2), SvmSpec(C=C, gamma=gamma))
        areas.append(roc_auc_score(y[folds == 4], values[folds == 4, 0]))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.04)


def test_a_flat_model_forgets_the_held_out_labels_entirely():
    X, y = table()
    folds, spec = np.arange(400) % 5, SvmSpec(C=2**-6, gamma=2**-6)
    before = held_out(X, y, 2, folds, np.ones(2), spec)
    after = held_out(X, np.where(folds == 4, 1 - y, y), 2, folds, np.ones(2), spec)
    np.testing.assert_array_equal(after[folds == 4], before[folds == 4])


def test_a_fit_that_is_cut_short_forgets_the_held_out_labels_entirely():
    X, y = table()
    folds, results = np.arange(400) % 5, []
    for labels in (y, np.where(folds == 4, 1 - y, y)):
        problem = workspace.pose(X, labels, 2, folds, np.ones(2), SvmSpec(), max_steps=100)
        solution, cut_short = Solver(problem).solve(np.ones((1, 6), bool), [100.0], [5.0])
        assert cut_short == 5
        results.append(solution.decisions[0, folds == 4])
    np.testing.assert_array_equal(*results)


def test_a_machine_that_is_cut_short_warns(monkeypatch):
    monkeypatch.setattr(machine, "MAX_STEPS", 10)
    with pytest.warns(RuntimeWarning, match="before converging"):
        fit_machine(*table(), 2, SvmSpec(), np.ones(2))


def test_rows_in_fold_minus_one_are_always_fitted_on():
    X, y = table()
    folds = np.where(np.arange(400) < 300, -1, 7)
    values = held_out(X, y, 2, folds, np.ones(2), SPECS[0])
    expected = svc(SPECS[0], [1, 1]).fit(X[:300], y[:300]).decision_function(X[300:])
    np.testing.assert_allclose(values[300:, 0], expected, atol=0.01)


@pytest.mark.parametrize("scheme", ["ovo", "ova", "dag"])
@pytest.mark.parametrize("fold", [0, 1, 2])
def test_a_class_absent_from_training_is_not_predicted(scheme, fold):
    X, y = table(k=3)
    folds = np.where(y == 0, fold, np.arange(400) % 3)
    spec = SvmSpec(scheme=scheme, gamma=2)
    values = held_out(X, y, 3, folds, np.ones(3), spec)
    for other in range(3):
        held = folds == other
        expected = fit_machine(X[~held], y[~held], 3, spec, np.ones(3)).decision(X[held])
        np.testing.assert_allclose(values[held], expected, atol=0.01)
    assert (vote(scheme, values[folds == fold], 3) != 0).all()


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_gives_a_constant_machine(label):
    fitted = fit_machine(np.eye(3), np.full(3, label), 2, SvmSpec(), np.ones(2))
    assert fitted.decision(np.ones((2, 3))).tolist() == [[2 * label - 1]] * 2
    assert fitted.decision(np.ones((0, 3))).shape == (0, 1)


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.kernel)
def test_no_columns_or_constant_columns_choose_the_heavier_class(spec):
    y, folds = np.arange(60) % 3 // 2, np.arange(60) % 5
    masks = np.array([[False, False], [True, True]])
    for weights, expected in (([1, 1], -1), ([1, 5], 1)):
        validator = CrossValidator(np.full((60, 2), 0.3), y, 2, folds, np.array(weights), spec)
        np.testing.assert_allclose(validator.decisions(masks, [1, 1], [1, 1]), expected, atol=1e-5)


def test_a_small_cache_changes_nothing(monkeypatch):
    X, y = table(1500)
    arguments = X, y, 2, np.arange(1500) % 3, np.ones(2), SPECS[0]
    expected = held_out(*arguments)
    monkeypatch.setattr(workspace, "CACHE_BYTES", 0)
    np.testing.assert_array_equal(held_out(*arguments), expected)


def test_twenty_thousand_rows():
    X = np.random.default_rng(0).random((20_000, 3))
    y, spec = (X[:, 0] + X[:, 1] ** 2 > 0.8).astype(int), SvmSpec(C=10, gamma=3)
    ours = fit_machine(X, y, 2, spec, np.ones(2)).decision(X[:2000])[:, 0]
    theirs = svc(spec, [1, 1]).fit(X, y).decision_function(X[:2000])
    np.testing.assert_allclose(ours, theirs, atol=0.03)


@pytest.mark.parametrize("spec", SPECS[:2], ids=lambda spec: spec.kernel)
def test_values_far_from_zero_lose_no_precision(spec):
    X, y = table()
    near, far = (fit_machine(Z, y, 2, spec, np.ones(2)).decision(Z) for Z in (X, X + 1e5))
    np.testing.assert_allclose(far, near, atol=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("scale", "spec"), [(300, SvmSpec("linear")), (1, SvmSpec(C=1e5, gamma=0.05))]
)
def test_an_ill_conditioned_problem_converges(scale, spec):
    X, y = table(200)
    ours = fit_machine(X * scale, y, 2, spec, np.ones(2)).decision(X * scale)[:, 0]
    theirs = svc(spec, [1, 1]).fit(X * scale, y).decision_function(X * scale)
    our_loss, their_loss = (np.maximum(1 - (2 * y - 1) * f, 0).sum() for f in (ours, theirs))
    assert our_loss <= 1.01 * their_loss


@pytest.mark.parametrize(
    ("scale", "spec", "message"),
    [
        (1, SvmSpec(C=0), "C must be above zero"),
        (1, SvmSpec(gamma=np.nan), "finite"),
        (1e200, SvmSpec(), "Scale the attributes"),
        (100, SvmSpec("polynomial", degree=400), "Scale the attributes"),
    ],
)
def test_what_cannot_be_computed_is_refused(scale, spec, message):
    X, y = table(50)
    with pytest.raises(InputError, match=message):
        fit_machine(X * scale, y, 2, spec, np.ones(2))


def test_a_mask_of_the_wrong_width_is_refused():
    validator = CrossValidator(*table(50), 2, np.arange(50) % 2, np.ones(2), SvmSpec())
    with pytest.raises(ValueError, match="mask of 6 columns"):
        validator.decisions(np.ones((1, 7), bool), [1], [1])


@pytest.mark.parametrize(("rows", "k"), [(300, 12), (900, 4)], ids=["small tasks", "large tasks"])
@pytest.mark.parametrize("levels", [None, 3], ids=["continuous", "duplicates"])
def test_rows_outside_a_pair_of_classes_get_its_decision_values(rows, k, levels):
    rng = np.random.default_rng(0)
    y, folds = rng.integers(k, size=rows), np.arange(rows) % 3
    X = minmax_scale(rng.normal(size=(k, 5))[y] + rng.normal(size=(rows, 5)))
    X, spec = X if levels is None else np.round(X * (levels - 1)), SvmSpec(C=8, gamma=2)
    values = held_out(X, y, k, folds, np.ones(k), spec)
    for fold in range(3):
        theirs = svc(spec, np.ones(k)).fit(X[folds != fold], y[folds != fold])
        expected = -theirs.decision_function(X[folds == fold])
        np.testing.assert_allclose(values[folds == fold], expected, atol=0.01)


def test_close_rows_in_clusters_far_apart_lose_no_precision():
    X, y = table()
    X[::2] += 1000
    ours = fit_machine(X, y, 2, SPECS[0], np.ones(2)).decision(X)[:, 0]
    np.testing.assert_allclose(
        ours, svc(SPECS[0], [1, 1]).fit(X, y).decision_function(X), atol=0.01
    )
