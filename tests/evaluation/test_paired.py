import numpy as np
import pytest
from scipy.stats import norm

from svmea_core.evaluation.held_out import EXTERNAL, HeldOut
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate
from svmea_core.evaluation.paired import difference, non_inferiority


def frozen(labels, right, groups=None):
    said = np.where(right, labels, 1 - labels)
    groups = np.arange(len(labels)) if groups is None else groups
    return HeldOut(labels, np.eye(2)[said], said, groups, np.full(len(labels), EXTERNAL), 1)


def pair(n, lost, gained, prevalence=0.5, seed=0):
    """A candidate that gets a share of patients wrong, or right, where the reference does not."""
    labels, luck = (np.arange(n) < n * prevalence) * 1, np.random.default_rng(seed).random(n)
    return frozen(labels, luck > lost), frozen(labels, luck < 1 - gained)


def test_with_many_patients_the_interval_is_the_textbook_one_for_paired_shares():
    ours, theirs = pair(20_000, 0.1, 0.06)
    gains = (ours.predictions == ours.labels) * 1 - (theirs.predictions == ours.labels)
    expected = norm.interval(0.95, gains.mean(), gains.std() / len(gains) ** 0.5)
    gap = difference(ours, theirs, "accuracy")
    assert (gap.low, gap.high) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("metric", METRIC_NAMES)
@pytest.mark.parametrize(("n", "prevalence"), [(30, 0.5), (2000, 0.003)])
def test_agreement_on_a_few_patients_proves_nothing(metric, n, prevalence):
    test = non_inferiority(*pair(n, 0, 0, prevalence), metric, 0.05)
    assert test.outcome == "inconclusive"
    assert test.difference.low < 0 < test.difference.high
    assert n < test.patients_needed[0] < test.patients_needed[1]


def test_repeat_visits_do_not_turn_agreement_into_proof():
    labels = np.tile(np.arange(30) % 2, 50)
    record = frozen(labels, labels >= 0, np.tile(np.arange(30), 50))
    assert non_inferiority(record, record, "balanced_accuracy", 0.05).outcome == "inconclusive"


@pytest.mark.parametrize(
    ("lost", "outcome"), [(0.03, "not worse"), (0.07, "inconclusive"), (0.15, "worse")]
)
def test_the_outcome_follows_the_true_loss(lost, outcome):
    assert non_inferiority(*pair(2000, lost, 0.02), "balanced_accuracy", 0.05).outcome == outcome


@pytest.mark.parametrize("half_lost", [False, True])
def test_the_number_needed_gives_about_eighty_percent_power(half_lost):
    labels, rows = np.arange(200) % 2, np.arange(200)
    pilot = frozen(labels, rows >= 20), frozen(labels, rows < 184)  # loses 10%, gains 8%
    least, most = non_inferiority(*pilot, "accuracy", 0.05).patients_needed
    needed, lost, gained = (most, 0.1025, 0.0775) if half_lost else (least, 0.09, 0.09)
    outcomes = [
        non_inferiority(*pair(needed, lost, gained, seed=seed), "accuracy", 0.05).outcome
        for seed in range(300)
    ]
    assert 0.72 < outcomes.count("not worse") / 300 < 0.9


@pytest.mark.parametrize(("n", "prevalence"), [(100, 0.5), (300, 0.1), (1000, 0.1)])
def test_a_loss_at_the_margin_rarely_passes(n, prevalence):
    outcomes = [
        non_inferiority(*pair(n, 0.05, 0, prevalence, seed), "balanced_accuracy", 0.05).outcome
        for seed in range(300)
    ]
    assert outcomes.count("not worse") / 300 <= 0.05


def test_cases_with_many_visits_are_not_diluted_by_controls_with_one():
    """Twenty cases seen 15 times, whose visits mostly go alike. The true sensitivities are 90%
    and 96%, a loss beyond the margin."""
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(420), [15] * 20 + [1] * 400)
    labels, covered, passed = (groups < 20) * 1, [], []
    for _ in range(400):
        luck = 0.9**0.5 * rng.normal(size=420)[groups] + 0.1**0.5 * rng.normal(size=len(groups))
        ours, theirs = (frozen(labels, luck < norm.ppf(each), groups) for each in (0.9, 0.96))
        found = estimate(ours, "sensitivity")
        covered.append(found.low <= 0.9 <= found.high)
        passed.append(non_inferiority(ours, theirs, "sensitivity", 0.05).outcome == "not worse")
    assert np.mean(covered) > 0.92
    assert np.mean(passed) < 0.05


def test_splits_that_all_agree_give_the_interval_of_one():
    def repeated(record, times):
        arrays = (record.labels, record.probabilities, record.predictions, record.groups)
        return HeldOut(*(np.concatenate([a] * times) for a in (*arrays, 0 * arrays[0])), 1, times)

    once, thrice = (
        difference(*(repeated(each, times) for each in pair(20_000, 0.1, 0.06)), "accuracy")
        for times in (1, 3)
    )
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high), abs=1e-5)
