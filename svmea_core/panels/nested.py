"""Nested validation: repeat a whole procedure in outer folds and score the rows left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.splits import assign_folds
from svmea_core.panels.archive import Scored
from svmea_core.panels.front import Front, find_front
from svmea_core.panels.settings import Effort
from svmea_core.panels.tuning import tuned_model
from svmea_core.parallel import together
from svmea_core.svm.model import Model, Validated, pool
from svmea_core.svm.recipe import Recipe
from svmea_core.work import Progress, Work


@dataclass(frozen=True, eq=False)
class Offer:
    """A panel from the search on all rows. Its held-out record is that of "search, then spend
    this much": each fold contributes its own best panel within the cost."""

    cost: int
    search_score: float
    recommended: bool
    validated: Validated

    @property
    def names(self) -> tuple[str, ...]:
        return self.validated.model.names


@dataclass(frozen=True, eq=False)
class NestedFront:
    offers: tuple[Offer, ...]  # cheapest first
    front: Front  # the search on all rows, one panel per offer
    fold_fronts: tuple[Front, ...]  # the same search without each outer fold
    basis: str = ""  # names the rows and settings that the search scores hold for

    @property
    def recommended(self) -> Offer:
        return self.offers[self.front.recommended]


def outer_folds(cohort: Cohort, recipe: Recipe, effort: Effort) -> np.ndarray:
    """The folds that every method in a study shares, so that comparisons are paired."""
    return assign_folds(cohort.labels, cohort.groups, effort.outer_folds, recipe.seed)


def _parts(cohort: Cohort, folds: np.ndarray) -> list[np.ndarray]:
    """The rows to leave out: none, for the final model, and then each fold."""
    return [np.zeros(len(cohort), bool), *(folds == fold for fold in range(folds.max() + 1))]


def validate_svm(cohort: Cohort, recipe: Recipe, effort: Effort) -> Work[Validated]:
    """The tuned SVM on all of the cohort's attributes, with tuning repeated in every fold."""
    folds = outer_folds(cohort, recipe, effort)
    tasks = [partial(_tune_and_test, cohort, out, recipe, effort) for out in _parts(cohort, folds)]
    results = yield from together(tasks, "Tuning the SVM")
    models, probabilities = [model for model, _ in results], [each for _, each in results]
    return pool(cohort, folds, models[0], models[1:], probabilities[1:])


def _tune_and_test(
    cohort: Cohort, out: np.ndarray, recipe: Recipe, effort: Effort
) -> Work[tuple[Model, np.ndarray]]:
    model = yield from tuned_model(cohort.take(~out), recipe, effort.rows)
    return model, model.probabilities(cohort.values[out])


def validate_front(
    cohort: Cohort, tariff: Tariff, recipe: Recipe, effort: Effort, known: Sequence[Scored] = ()
) -> Work[NestedFront]:
    """The front, with the search repeated in every fold.

    `known` holds the scores of an earlier run on the same rows: all rows first, then each fold.
    """
    folds = outer_folds(cohort, recipe, effort)
    parts = _parts(cohort, folds)
    earlier: Sequence[Scored | None] = known or [None] * len(parts)
    tasks = [
        partial(_search_and_test, cohort, out, tariff, recipe, effort, scored)
        for out, scored in zip(parts, earlier, strict=True)
    ]
    (front, _), *tested = yield from together(tasks, "Searching for panels")
    offers = []
    for index, panel in enumerate(front.panels):
        recommended = index == front.recommended
        models, probabilities = [], []
        for fold_front, fold_probabilities in tested:
            choice = fold_front.within(panel.cost)
            if recommended:  # the rule is part of the procedure, so each fold applies it too
                choice = min(choice, fold_front.recommended)
            models.append(fold_front.panels[choice].model)
            probabilities.append(fold_probabilities[choice])
        validated = pool(cohort, folds, panel.model, models, probabilities)
        offers.append(Offer(panel.cost, panel.search_score, recommended, validated))
    return NestedFront(tuple(offers), front, tuple(fold_front for fold_front, _ in tested))


def _search_and_test(
    cohort: Cohort,
    out: np.ndarray,
    tariff: Tariff,
    recipe: Recipe,
    effort: Effort,
    known: Scored | None,
) -> Work[tuple[Front, list[np.ndarray]]]:
    front = yield from find_front(cohort.take(~out), tariff, recipe, effort, known)
    unseen, probabilities = cohort.take(out), []
    for panel in front.panels:
        yield Progress(1.0)
        probabilities.append(panel.model.probabilities(panel.model.values_of(unseen)))
    return front, probabilities
