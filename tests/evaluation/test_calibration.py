import numpy as np
import pytest
from scipy.special import expit
from sklearn.calibration import _sigmoid_calibration

from svmea_core.evaluation.calibration import calibrate_each, couple, fit_sigmoids
from svmea_core.evaluation.operating import OperatingPoint, choose_thresholds, diagnose
from svmea_core.svm.schemes import task_codes

TWO = task_codes("ovo", 2)


@pytest.mark.parametrize("gap", [0.8, 2, 12])
@pytest.mark.parametrize("prevalence", [0.5, 0.05])
def test_sigmoid_equals_scikit_learns(gap, prevalence):
    rng = np.random.default_rng(0)
    labels = (rng.random(600) < prevalence).astype(np.intp)
    decisions = rng.normal(gap * labels - 3).astype(np.float32)[:, None]
    a, b = _sigmoid_calibration(decisions[:, 0].astype(float), labels)
    ours = couple(decisions, fit_sigmoids(decisions, labels, TWO, np.ones(2)), TWO, False)
    assert ours[:, 1] == pytest.approx(expit(-a * decisions[:, 0] - b), abs=2e-3)


def test_sigmoid_converges_for_a_rare_class_beside_a_long_tail():
    rng = np.random.default_rng(0)
    labels = (np.arange(3000) < 150).astype(np.intp)
    decisions = np.where(labels, rng.normal(1.5, 0.5, 3000), -rng.lognormal(1.5, 0.8, 3000) + 2)
    a, b = _sigmoid_calibration(decisions, labels)
    ours = fit_sigmoids(decisions.astype(np.float32)[:, None], labels, TWO, np.ones(2))
    assert ours[0] == pytest.approx([-a, -b], rel=0.01)


def test_a_reversed_ranking_gives_the_prevalence():
    labels = (np.arange(200) < 50).astype(np.intp)
    decisions = -labels[:, None].astype(np.float32)
    sigmoids = fit_sigmoids(decisions, labels, TWO, np.ones(2))
    assert couple(decisions, sigmoids, TWO, False)[:, 1] == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("scheme", ["ovo", "ova", "dag"])
def test_coupling_recovers_the_probabilities_behind_consistent_odds(scheme):
    truth = np.random.default_rng(0).dirichlet(np.full(5, 2), 50)
    codes = task_codes(scheme, 5)
    logits = np.log(truth @ (codes > 0).T / (truth @ (codes < 0).T)).astype(np.float32)
    identity = np.tile([1.0, 0.0], (len(codes), 1))
    assert couple(logits, identity, codes, scheme == "dag") == pytest.approx(truth, abs=1e-5)


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
def test_a_target_set_on_training_rows_holds_on_new_rows(aim, k):
    rng = np.random.default_rng(1)
    p = rng.dirichlet(np.ones(k), 20_000)
    labels = rng.multinomial(1, p).argmax(axis=1)
    point = OperatingPoint(aim, 0.93)
    thresholds = choose_thresholds(point, p.mean(0), 0, labels[::2], p[::2])
    called, ill = diagnose(p[1::2], thresholds) == 0, labels[1::2] == 0
    reached = called[ill].mean() if aim == "sensitivity" else 1 - called[~ill].mean()
    assert reached == pytest.approx(0.93, abs=0.015)


def test_least_cost_threshold_is_the_ratio_of_prices():
    point = OperatingPoint("cost", missed_case=900, false_alarm=100)
    thresholds = choose_thresholds(point, np.array([0.7, 0.3]), 1, np.arange(2), np.eye(2))
    assert thresholds[1] == pytest.approx(0.1)
    assert diagnose(np.array([[0.89, 0.11], [0.91, 0.09]]), thresholds).tolist() == [1, 0]


@pytest.mark.parametrize("rare", [5, 15])
@pytest.mark.parametrize(("centre", "spread"), [(1, 0.1), (2, 0.3), (4, 0.5)])
def test_sigmoid_converges_when_a_rare_class_lies_far_out(rare, centre, spread):
    rng, labels = np.random.default_rng(0), (np.arange(600) < rare).astype(np.intp)
    decisions = np.where(labels, rng.normal(centre, spread, 600), rng.laplace(-1, 0.1, 600))
    decisions = decisions.astype(np.float32)[:, None]
    a, b = _sigmoid_calibration(decisions[:, 0].astype(float), labels)
    ours = couple(decisions, fit_sigmoids(decisions, labels, TWO, np.ones(2)), TWO, False)
    assert ours[:, 1] == pytest.approx(expit(-a * decisions[:, 0] - b), abs=5e-3)


@pytest.mark.parametrize("scheme", ["ovo", "ova", "dag"])
def test_a_candidates_probabilities_do_not_depend_on_its_batch(scheme):
    rng, codes = np.random.default_rng(0), task_codes(scheme, 4)
    labels = rng.integers(4, size=90)
    decisions = rng.normal(codes[:, labels].T, size=(3, 90, len(codes))).astype(np.float32)
    together = calibrate_each(decisions, labels, codes, np.ones(4), scheme == "dag")
    for values, probabilities in zip(decisions, together, strict=True):
        sigmoids = fit_sigmoids(values, labels, codes, np.ones(4))
        assert (couple(values, sigmoids, codes, scheme == "dag") == probabilities).all()
