import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics

from svmea_core.evaluation.curves import RISK_THRESHOLDS, net_benefit, precision_recall
from svmea_core.evaluation.held_out import EXTERNAL, HeldOut
from svmea_core.evaluation.probabilities import calibration, predictive_values


def record_of(ill, risks):
    n, both = len(ill), np.column_stack([1 - risks, risks])
    return HeldOut(ill * 1, both, (risks > 0.3) * 1, np.arange(n), np.full(n, EXTERNAL), 1)


def overconfident(seed, n=400):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-1, 1.5, n)
    risks = expit(1.6 * log_odds + 0.5).round(2).clip(0.01, 0.99)  # rounded, to tie with thresholds
    return record_of(rng.random(n) < expit(log_odds), risks)


def test_net_benefit_equals_dcurves():
    """These are the figures of `dca` in dcurves 1.1.7, which needs Python 3.13 or earlier."""
    row = np.arange(40)
    risks = ((row + 1) % 20 / 20 + 0.01 * (row % 3)).clip(0.01, 0.99).round(2)
    at = np.isin(RISK_THRESHOLDS, [0.05, 0.1, 0.25, 0.5, 0.75, 0.9])
    model, everyone = net_benefit(record_of(row * 7 % 10 / 10 < risks, risks))
    assert model[at] == pytest.approx([0.528947, 0.455556, 0.35, 0.3, 0.05, 0.1], abs=1e-6)
    assert everyone[at] == pytest.approx([0.526316, 0.5, 0.4, 0.1, -0.8, -3.5], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_slope_and_intercept_equal_statsmodels(seed):
    record = overconfident(seed)
    fit, x, family = calibration(record), logit(record.risks), sm.families.Binomial()
    sloped = sm.GLM(record.labels, np.column_stack([x, np.ones_like(x)]), family)
    level = sm.GLM(record.labels, np.ones_like(x), family, offset=x)
    for ours, model in ((fit.slope, sloped), (fit.intercept, level)):
        theirs = model.fit(cov_type="HC0")
        expected = (theirs.params[0], *theirs.conf_int()[0])
        assert (ours.value, ours.low, ours.high) == pytest.approx(expected, abs=1e-4)
    assert fit.brier.value == pytest.approx(np.mean((record.risks - record.labels) ** 2))
    assert sum(each.rows * each.observed.value for each in fit.bins) == pytest.approx(
        record.ill.sum()
    )


@pytest.mark.parametrize("risks", [[0.1, 0.2, 0.8, 0.9], [0.5] * 4])
def test_there_is_no_slope_when_the_classes_are_apart_or_the_risks_alike(risks):
    fit = calibration(record_of(np.arange(4) > 1, np.array(risks)))
    assert np.isnan(fit.slope.value)
    assert fit.intercept.value == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("prevalence", [0.01, 0.3, 0.8])
def test_predictive_values_equal_scikit_learns_on_reweighted_patients(prevalence):
    record = overconfident(1)
    share = record.ill.mean()
    weights = np.where(record.ill, prevalence / share, (1 - prevalence) / (1 - share))
    expected = metrics.precision_score(
        record.labels, record.predictions, average=None, sample_weight=weights
    )
    positive, negative = predictive_values(record, prevalence)
    assert (negative.value, positive.value) == pytest.approx(expected)
    recall, precision, _ = precision_recall(record)
    assert (recall[0], precision[0]) == pytest.approx((1, share))


def test_predictive_intervals_cover_even_when_false_alarms_are_seldom_seen():
    rng, ill, covered = np.random.default_rng(0), np.arange(120) < 40, []
    truths = (0.05 * 0.8 / (0.05 * 0.8 + 0.95 * 0.02), 0.95 * 0.98 / (0.95 * 0.98 + 0.05 * 0.2))
    for _ in range(400):
        record = record_of(ill, 1.0 * (rng.random(120) < np.where(ill, 0.8, 0.02)))
        figures = zip(predictive_values(record, 0.05), truths, strict=True)
        covered.append([figure.low <= truth <= figure.high for figure, truth in figures])
    assert (np.mean(covered, axis=0) > 0.92).all()
