"""Today's practice: a set of tests with an SVM of its own, or a rule as it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.shape.conditions import Comparison, Condition, met
from svmea_core.data.table import Column
from svmea_core.evaluation.held_out import EXTERNAL, HeldOut
from svmea_core.memo import Memo
from svmea_core.svm.model import Model

_DIRECTIONS = {">": 1, ">=": 1, "<": -1, "<=": -1}


@dataclass(frozen=True, eq=False)
class Practice(Memo):
    """What a panel has to match. It has a `model` or a `rule`."""

    name: str
    cost: int
    tests: tuple[str, ...]
    held_out: HeldOut  # of the rows that are `scored`
    scored: np.ndarray  # (rows,) of the cohort; a rule leaves out those that it cannot call
    model: Model | None = None
    rule: Condition | None = None

    def record(self, rows: np.ndarray) -> HeldOut:
        """Its record on these of the cohort's rows, which must all be scored."""
        return self.held_out if rows.all() else self.held_out.take(rows[self.scored])

    def on(self, rows: np.ndarray) -> Practice:
        return replace(self, held_out=self.record(rows), scored=rows)

    def alike(self, record: HeldOut) -> HeldOut:
        """A candidate's record in the same classes: a rule only tells the disease from the rest."""
        return record.against_rest() if self.rule else record

    def class_names(self, cohort: Cohort) -> tuple[str, ...]:
        """Of the classes in its record."""
        if self.rule and len(cohort.classes) > 2:
            return "another diagnosis", cohort.classes[cohort.positive]
        return cohort.classes


def rule_record(
    rule: Condition, columns: Mapping[str, Column], like: HeldOut
) -> tuple[HeldOut, np.ndarray]:
    """The rule's record on those rows of `like` that it can call, and which those are.

    A rule gives no probabilities. A cut on one number has that number in their place, so that
    its AUC is the score's; any other rule has no AUC.
    """
    calls, like = met(rule, columns), like.against_rest()
    scores = np.full(len(calls), np.nan)
    if isinstance(rule, Comparison) and isinstance(numbers := columns[rule.column], np.ndarray):
        scores = _DIRECTIONS.get(rule.sign, np.nan) * numbers
    signs = np.where(np.arange(2) == like.positive, 1, -1)
    said = np.where(calls == 1, like.positive, 1 - like.positive)
    probabilities, predictions = np.tile(scores, like.repeats), np.tile(said, like.repeats)
    unfitted = np.full_like(like.folds, EXTERNAL)  # so its intervals are not widened
    record = replace(
        like, probabilities=probabilities[:, None] * signs, predictions=predictions, folds=unfitted
    )
    return record.take(~np.isnan(calls)), ~np.isnan(calls)
