"""The paper's ways to choose from a front, other than by cost."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.metrics import mutual_info_score

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, cross_validate
from svmea_core.panels.front import Front, NestedFront
from svmea_core.panels.settings import Effort
from svmea_core.panels.tuning import tuned_model
from svmea_core.svm.model import Tested, Validated, pool
from svmea_core.svm.recipe import Recipe
from svmea_core.work import Work

BINS = 5


def weighted_choice(costs: np.ndarray, scores: np.ndarray, score_weight: float) -> int:
    """The best weighted sum of score and cheapness, each put on 0 to 1 over the front."""

    def stretched(values: np.ndarray) -> np.ndarray:
        return (values - values.min()) / (np.ptp(values) or 1)

    return int(np.argmax(score_weight * stretched(scores) - (1 - score_weight) * stretched(costs)))


def frequencies(front: Front) -> Counter[str]:
    """How many of the front's panels each attribute is in."""
    searched = set(front.scored.names)
    return Counter(n for panel in front.panels for n in panel.model.names if n in searched)


def information_gains(cohort: Cohort, names: Sequence[str]) -> np.ndarray:
    """The bits that each attribute alone tells about the diagnosis.

    A number with many values is cut into fifths. As in C4.5, a missing value tells nothing.
    """
    gains = np.zeros(len(names))
    for index, column in enumerate(cohort.positions(names)):
        known = ~np.isnan(cohort.values[:, column])
        values = cohort.values[known, column]
        levels, bins = np.unique(values, return_inverse=True)
        if len(levels) > BINS and not cohort.attributes[column].categorical:
            bins = np.searchsorted(np.quantile(values, np.arange(1, BINS) / BINS), values)
        if len(levels) > 1:
            gains[index] = mutual_info_score(cohort.labels[known], bins) * known.mean() / np.log(2)
    return gains


def most_frequent(front: Front, cohort: Cohort, count: int | None) -> tuple[str, ...]:
    """The `count` commonest attributes on the front, or those in half of its panels.

    Information gain in `cohort`, the rows that the front was found on, breaks ties.
    """
    counts = frequencies(front)
    gains = dict(zip(counts, information_gains(cohort, list(counts)), strict=True))
    ranked = sorted(counts, key=lambda name: (-counts[name], -gains[name]))
    in_half = sum(2 * each >= len(front.panels) for each in counts.values())
    return tuple(ranked[: count or max(in_half, 1)])


def validate_frequent(
    cohort: Cohort, nested: NestedFront, count: int | None, recipe: Recipe, effort: Effort
) -> Work[Validated]:
    """The SVM on the most frequent attributes. Each fold counts on its own front."""
    plan = Plan.of(nested.recommended.validated.held_out)
    tune, fronts = (
        partial(_tune_and_test, count, recipe, effort),
        (nested.front, *nested.fold_fronts),
    )
    message = "Validating the most frequent tests"
    tested = yield from cross_validate(tune, cohort, plan, message, fronts)
    return pool(cohort, plan, tested.final.model, tested.folds)


def _tune_and_test(
    count: int | None, recipe: Recipe, effort: Effort, fold: Fold, front: Front
) -> Work[Tested]:
    training = fold.training.select(most_frequent(front, fold.training, count))
    model = yield from tuned_model(training, recipe, effort.rows)
    return Tested.on(model, fold.unseen)
