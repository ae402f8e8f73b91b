"""A panel that is no tier: the user's own, a point of the Pareto set, or a tier with changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, in_folds
from svmea_core.panels.nested import tune_and_test, validate_svm
from svmea_core.panels.settings import Effort
from svmea_core.svm.model import Model, Tested, Validated, pool
from svmea_core.svm.recipe import Recipe
from svmea_core.work import Work, portion


@dataclass(frozen=True, eq=False)
class NamedPanel:
    own: Validated
    nested: Validated | None = None  # if a search on these patients had a part in choosing it


def validate_named(
    cohort: Cohort,
    names: Sequence[str],
    recipe: Recipe,
    effort: Effort,
    origin: Sequence[str] = (),
    stand_ins: Sequence[Sequence[str]] = (),
) -> Work[NamedPanel]:
    """Validate these tests in every fold.

    If they are a searched panel, `origin`, with or without changes, that record is flattered.
    `stand_ins` then holds the panel that each fold found in its place, and gets the same changes.
    """
    share = 0.5 if stand_ins else 1
    own = yield from portion(validate_svm(cohort.select(names), recipe, effort), 0, share)
    if not stand_ins:
        return NamedPanel(own)
    added, removed = set(names) - set(origin), set(origin) - set(names)
    changed = [sorted((set(each) | added) - removed) or list(names) for each in stand_ins]
    plan = Plan.of(own.held_out).first(len(stand_ins) // effort.outer_folds)
    given = list(zip(changed, own.fold_models, strict=False))
    testing = in_folds(partial(_test, recipe, effort), cohort, plan, "Testing the panel", given)
    tested = yield from portion(testing, share, 1)
    return NamedPanel(own, pool(cohort, plan, own.model, tested))


def _test(
    recipe: Recipe, effort: Effort, fold: Fold, given: tuple[list[str], Model]
) -> Work[Tested]:
    names, named = given
    if tuple(names) == named.names:
        return Tested.on(named, fold.unseen)
    return (yield from tune_and_test(recipe, effort, fold, names))
