"""The loop over outer folds, with repeats."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.evaluation.cross_validation import ALL_ROWS, Plan, cross_validate, in_folds
from svmea_core.evaluation.metrics import confusion, estimate
from svmea_core.work import Progress, finish


def visits(seed, patients=40):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(patients), rng.integers(1, 4, patients)))
    labels = groups % 2
    values = rng.normal(labels)[:, None]
    return Cohort((Attribute("x"),), values, ("a", "b"), labels, 1, groups, np.arange(len(groups)))


def logistic(fold):
    yield Progress(0.0)
    model = LogisticRegression().fit(fold.training.values, fold.training.labels)
    return model.predict_proba(fold.unseen.values), model.predict(fold.unseen.values)


def members(fold, own):
    yield Progress(0.0)
    return fold.number, own, set(fold.training.groups), set(fold.unseen.groups)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(2, 6), st.integers(1, 3))
def test_each_repeat_holds_out_every_patient_once_and_whole(seed, folds, repeats):
    cohort = visits(seed)
    plan = Plan.draw(cohort, folds, repeats, seed)
    seen = finish(cross_validate(members, cohort, plan, "", range(ALL_ROWS, folds * repeats)))
    assert seen.final == (ALL_ROWS, ALL_ROWS, set(range(40)), set())
    assert all(number == own and not a & b for number, own, a, b in seen.folds)
    held_out = sorted(patient for *_, unseen in seen.folds for patient in unseen)
    assert held_out == sorted([*range(40)] * repeats)
    assert (Plan.draw(cohort, folds, 1, seed).folds == plan.first(1).folds).all()


def test_the_pooled_record_is_scikit_learns_in_every_repeat():
    cohort = visits(0)
    plan = Plan.draw(cohort, 5, 3, 0)
    record = plan.record(cohort, finish(in_folds(logistic, cohort, plan, "")))
    for folds, ours in zip(plan.folds, record.by_repeat(record.probabilities), strict=True):
        theirs = cross_val_predict(
            LogisticRegression(),
            cohort.values,
            cohort.labels,
            cv=PredefinedSplit(folds),
            method="predict_proba",
        )
        np.testing.assert_allclose(ours, theirs)
    assert len({tuple(folds % 5) for folds in plan.folds}) == 3
    assert (Plan.of(record).folds == plan.folds).all()
    assert (confusion(record).sum(axis=1) == cohort.counts).all()
    assert record.take(cohort.labels == 1).n_rows == cohort.counts[1]


def test_repeating_the_same_predictions_adds_no_certainty():
    cohort = visits(1)
    once = Plan.draw(cohort, 5, 1, 0)
    said = finish(in_folds(logistic, cohort, once, ""))
    thrice = Plan(once.folds + np.array([[0], [5], [10]]))
    single = estimate(once.record(cohort, said), "accuracy")
    repeated = estimate(thrice.record(cohort, said * 3), "accuracy")
    assert repeated.value == pytest.approx(single.value)
    assert repeated.high - repeated.low == pytest.approx(single.high - single.low, rel=0.1)
