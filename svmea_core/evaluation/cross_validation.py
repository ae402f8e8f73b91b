"""The only loop over outer folds: it owns the splits, the workers, progress and pooling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.held_out import LABEL, HeldOut
from svmea_core.evaluation.splits import assign_folds
from svmea_core.parallel import together
from svmea_core.work import Work

ALL_ROWS = -1  # the fold number of the fit that is handed over; no row is in it
_SEED_STRIDE = 1009  # keeps a repeat's split apart from those of the neighbouring seeds


@dataclass(frozen=True, eq=False)
class Plan:
    """The fold that holds out each row in each repeat. Fold numbers run on across repeats."""

    folds: np.ndarray  # (repeats, rows)

    @classmethod
    def draw(cls, cohort: Cohort, folds: int, repeats: int, seed: int) -> Plan:
        """Stratified folds that keep each patient whole. More repeats extend the same plan."""
        seeds = range(seed, seed + repeats * _SEED_STRIDE, _SEED_STRIDE)
        splits = np.array([assign_folds(cohort.labels, cohort.groups, folds, s) for s in seeds])
        return cls(splits + (splits.max() + 1) * np.arange(repeats)[:, None])

    @classmethod
    def of(cls, held_out: HeldOut) -> Plan:
        """The plan behind a record, so that a later procedure is paired with it."""
        return cls(held_out.by_repeat(held_out.folds))

    @property
    def count(self) -> int:
        """The folds of all repeats."""
        return int(self.folds.max()) + 1

    def first(self, repeats: int) -> Plan:
        return Plan(self.folds[:repeats])

    def unseen(self, fold: int) -> np.ndarray:
        """Which rows the fold holds out."""
        return (self.folds == fold).any(axis=0)

    def pool(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """What each fold said about its unseen rows, in the order of a `HeldOut`."""
        return np.concatenate(parts)[self._places]

    @cached_property
    def _places(self) -> np.ndarray:
        return np.argsort(np.argsort(self.folds.ravel(), kind="stable"))

    def record(self, cohort: Cohort, said: Sequence[tuple[np.ndarray, np.ndarray]]) -> HeldOut:
        """The record of each fold's probabilities and diagnoses."""
        repeats = len(self.folds)
        probabilities, predictions = map(self.pool, zip(*said, strict=True))
        labels, groups = (  # a large table has one repeat, and dozens of records share these
            np.tile(each, repeats) if repeats > 1 else each
            for each in (cohort.labels, cohort.groups)
        )
        return HeldOut(
            labels,
            probabilities,
            predictions.astype(LABEL),
            groups,
            self.folds.ravel(),
            cohort.positive,
            repeats,
        )


@dataclass(frozen=True, eq=False)
class Fold:
    """What a procedure may learn from, as `Cohort.in_order` sorts it, and the rows that it is then
    asked about."""

    number: int  # ALL_ROWS for the fit that is handed over, which has no unseen rows
    training: Cohort
    unseen: Cohort


@dataclass(frozen=True, eq=False)
class Outcomes[T]:
    """What a procedure returned on all rows, and in each fold of the plan."""

    final: T
    folds: tuple[T, ...]


def cross_validate[T](
    procedure: Callable[..., Work[T]],
    cohort: Cohort,
    plan: Plan,
    message: str,
    given: Sequence[Any] | None = None,
) -> Work[Outcomes[T]]:
    """Run a procedure on all rows, and again without each fold.

    Parameters
    ----------
    procedure
        A module-level function or a partial of one, called with a `Fold`.
    cohort, plan
        The patients and their folds.
    message
        What the progress bar says. Snapshots are those of the run on all rows.
    given
        What an earlier run made from all rows and then from each fold's training rows. The
        procedure gets its own as a second argument.

    Returns
    -------
    Outcomes
    """
    numbers = range(ALL_ROWS, plan.count)
    final, *folds = yield from _run(procedure, cohort, plan, message, numbers, given)
    return Outcomes(final, tuple(folds))


def in_folds[T](
    procedure: Callable[..., Work[T]],
    cohort: Cohort,
    plan: Plan,
    message: str,
    given: Sequence[Any] | None = None,
    start: int = 0,
) -> Work[list[T]]:
    """As `cross_validate`, without the run on all rows or the folds before `start`, and without
    their entries in `given`."""
    return _run(procedure, cohort, plan, message, range(start, plan.count), given)


def _run[T](
    procedure: Callable[..., Work[T]],
    cohort: Cohort,
    plan: Plan,
    message: str,
    numbers: range,
    given: Sequence[Any] | None,
) -> Work[list[T]]:
    order = cohort.order
    extras = [()] * len(numbers) if given is None else [(each,) for each in given]
    tasks = [
        partial(_in_fold, procedure, cohort, order, number, plan.unseen(number), *extra)
        for number, extra in zip(numbers, extras, strict=True)
    ]
    return together(tasks, message)


def _in_fold[T](
    procedure: Callable[..., Work[T]],
    cohort: Cohort,
    order: np.ndarray,
    number: int,
    out: np.ndarray,
    *extra: Any,
) -> Work[T]:
    """The rows are copied here, so that only the folds under way hold a copy."""
    training = cohort.take(order[~out[order]])
    return procedure(Fold(number, training, cohort.take(out)), *extra)
