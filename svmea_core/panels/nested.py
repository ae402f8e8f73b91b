"""Nested validation: repeat a whole procedure in outer folds and score the rows left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.cross_validation import Fold, Plan, cross_validate
from svmea_core.panels.archive import Scored
from svmea_core.panels.front import Front, find_front
from svmea_core.panels.settings import Effort
from svmea_core.panels.tuning import tuned_model
from svmea_core.svm.model import Tested, Validated, pool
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


def outer_plan(cohort: Cohort, recipe: Recipe, effort: Effort) -> Plan:
    """The folds that every method in a study shares, so that comparisons are paired."""
    return Plan.draw(cohort, effort.outer_folds, effort.repeats, recipe.seed)


def validate_svm(cohort: Cohort, recipe: Recipe, effort: Effort) -> Work[Validated]:
    """The tuned SVM on all of the cohort's attributes, with tuning repeated in every fold."""
    plan, tune = outer_plan(cohort, recipe, effort), partial(_tune_and_test, recipe, effort)
    tested = yield from cross_validate(tune, cohort, plan, "Tuning the SVM")
    return pool(cohort, plan, tested.final.model, tested.folds)


def _tune_and_test(recipe: Recipe, effort: Effort, fold: Fold) -> Work[Tested]:
    model = yield from tuned_model(fold.training, recipe, effort.rows)
    return Tested.on(model, fold.unseen)


def validate_front(
    cohort: Cohort, tariff: Tariff, recipe: Recipe, effort: Effort, known: Sequence[Scored] = ()
) -> Work[NestedFront]:
    """The front, with the search repeated in every fold.

    `known` holds the scores of an earlier run on the same rows: all rows first, then each fold.
    """
    plan = outer_plan(cohort, recipe, effort)
    search = partial(_search_and_test, tariff, recipe, effort)
    found = yield from cross_validate(search, cohort, plan, "Searching for panels", known or None)
    front, offers = found.final[0], []
    for index, panel in enumerate(front.panels):
        recommended, chosen = index == front.recommended, []
        for fold_front, tested in found.folds:
            choice = fold_front.within(panel.cost)
            if recommended:  # the rule is part of the procedure, so each fold applies it too
                choice = min(choice, fold_front.recommended)
            chosen.append(tested[choice])
        validated = pool(cohort, plan, panel.model, chosen)
        offers.append(Offer(panel.cost, panel.search_score, recommended, validated))
    return NestedFront(tuple(offers), front, tuple(fold_front for fold_front, _ in found.folds))


def _search_and_test(
    tariff: Tariff, recipe: Recipe, effort: Effort, fold: Fold, known: Scored | None = None
) -> Work[tuple[Front, list[Tested]]]:
    front = yield from find_front(fold.training, tariff, recipe, effort, known)
    tested = []
    for panel in front.panels:
        yield Progress(1.0)
        tested.append(Tested.on(panel.model, fold.unseen))
    return front, tested
