"""A protocol: stages that each add tests, and then either decide or pass the patient on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Attribute
from svmea_core.evaluation.held_out import LABEL
from svmea_core.evaluation.operating import diagnose
from svmea_core.svm.model import Model

UNDECIDED = -1


@dataclass(frozen=True, eq=False)
class Stage:
    """It decides when the probability of its model's diagnosis reaches that class's cut-off."""

    model: Model
    cutoffs: np.ndarray  # (classes,) all zero at the last stage, which decides everyone
    price: int  # the cents that it adds to the bill


@dataclass(frozen=True, eq=False)
class Protocol:
    """A fixed panel is a protocol of one stage. Its models' support vectors are patient data."""

    stages: tuple[Stage, ...]

    @property
    def running_costs(self) -> np.ndarray:
        """The cents paid by a patient who stops at each stage."""
        return np.cumsum([stage.price for stage in self.stages])

    @property
    def worst_cost(self) -> int:
        return int(self.running_costs[-1])

    def added(self, index: int) -> tuple[Attribute, ...]:
        """The attributes that this stage is the first to use."""
        known = {name for stage in self.stages[:index] for name in stage.model.names}
        return tuple(a for a in self.stages[index].model.attributes if a.name not in known)

    def added_names(self, index: int) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.added(index))


@dataclass(frozen=True, eq=False)
class Outcome:
    """Where each patient stopped. One who waits there for a test is UNDECIDED, with NaN
    probabilities."""

    stages: np.ndarray  # (rows,) counted from 0
    probabilities: np.ndarray  # (rows, classes) from that stage's model
    predictions: np.ndarray  # (rows,)


def follow(
    stages: Sequence[Stage], count: int, assess: Callable[[int, np.ndarray], np.ndarray]
) -> Outcome:
    """Take `count` patients through the stages.

    `assess(stage, rows)` gives that stage's probabilities for these rows, or NaN for a row that
    lacks a value. It is only ever asked about patients who have reached the stage.
    """
    reached, predictions = np.zeros(count, np.int8), np.full(count, UNDECIDED, LABEL)
    final = np.full((count, len(stages[0].cutoffs)), np.nan)
    rows = np.arange(count)
    for index, stage in enumerate(stages):
        if not len(rows):
            break
        probabilities = assess(index, rows)
        calls = diagnose(probabilities, stage.model.thresholds)
        sureness = probabilities[np.arange(len(rows)), calls]
        decided = sureness >= stage.cutoffs[calls]
        reached[rows], final[rows] = index, probabilities
        predictions[rows[decided]] = calls[decided]
        rows = rows[~decided & ~np.isnan(sureness)]
    return Outcome(reached, final, predictions)
