"""Run one method in the study's outer folds."""

import time
from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, cross_validate
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import share_below
from svmea_core.methods.learners import Learner, Terms
from svmea_core.panels.nested import outer_plan
from svmea_core.panels.pareto import search_panels
from svmea_core.panels.space import SearchSpace
from svmea_core.work import Progress, Work, portion

_BLOCK = 2000  # rows scored between chances to cancel


@dataclass(frozen=True, eq=False)
class Trial:
    """Where a method gives no probabilities, `held_out` has each score's rank within its fold.
    Ranks keep a fold's ROC curve and, unlike raw scores, can be pooled over folds."""

    held_out: HeldOut
    attributes: tuple[str, ...]  # of the fit on all rows
    fold_attributes: tuple[tuple[str, ...], ...]
    seconds: float  # processor time for one fit


@dataclass(frozen=True, eq=False)
class _Part:
    attributes: tuple[str, ...]
    seconds: float
    scores: np.ndarray
    predictions: np.ndarray


def _timed[T](work: Work[T]) -> Work[tuple[T, float]]:
    """The result and the processor seconds it took. The work must stay on the calling thread."""
    start = time.thread_time()
    result = yield from work
    return result, time.thread_time() - start


def time_search(cohort: Cohort, terms: Terms) -> Work[float]:
    """The processor seconds of svmea's own search on all rows."""
    space = SearchSpace.of(cohort, terms.tariff, terms.recipe, terms.effort.rows)
    _, seconds = yield from _timed(search_panels(space, terms.effort.candidates, terms.recipe.seed))
    return seconds


def run_trial(learn: Learner, cohort: Cohort, terms: Terms, message: str) -> Work[Trial]:
    """Learn from all rows, and again without each fold, preprocessing and selection included."""
    plan = outer_plan(cohort, terms.recipe, terms.effort).first(1)  # some methods are slow
    parts = yield from cross_validate(partial(_learn_and_test, learn, terms), cohort, plan, message)
    return Trial(
        plan.record(cohort, [(part.scores, part.predictions) for part in parts.folds]),
        parts.final.attributes,
        tuple(part.attributes for part in parts.folds),
        median(part.seconds for part in (parts.final, *parts.folds)),  # one may load compiled code
    )


def _learn_and_test(learn: Learner, terms: Terms, fold: Fold) -> Work[_Part]:
    learnt, seconds = yield from _timed(portion(learn(fold.training, terms), 0, 0.95))
    values = fold.unseen.select(learnt.reads).values
    scores = np.empty((len(values), len(fold.unseen.classes)))
    for start in range(0, len(values), _BLOCK):
        scores[start : start + _BLOCK] = learnt.scores(values[start : start + _BLOCK])
        yield Progress(0.95)
    predictions = learnt.diagnoses(scores)
    if learnt.thresholds is None:
        scores = np.column_stack([share_below(column, column) for column in scores.T])
    return _Part(learnt.uses, seconds, scores, predictions)
