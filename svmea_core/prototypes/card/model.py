"""A points card, and the one rule by which it is added up."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Attribute

MOST_LINES = 12
MOST_POINTS = 9  # on one line
FEWEST_PATIENTS = 5  # behind any threshold, category or range that a card shows

# For each class, the lead at which a stage's card decides; None if it never does.
Sure = tuple[int | None, ...]


@dataclass(frozen=True)
class Line:
    """A number meets it at or above `level`; a category, if `level` is its position."""

    attribute: int
    level: float
    points: tuple[int, ...]  # one for each column
    if_missing: tuple[int, ...]


@dataclass(frozen=True)
class Card:
    """With two classes there is one column, the disease's, and a total of `cutoff` or more means
    the disease. With more, each column begins at its `start` and the first highest total wins.

    Methods take `values` with exactly the card's attributes, NaN where missing.
    """

    attributes: tuple[Attribute, ...]  # of the panel; some may have no line
    lines: tuple[Line, ...]
    labels: tuple[int, ...]  # each column's class
    start: tuple[int, ...]
    cutoff: int | None  # None with more than two classes
    log_odds: float  # what a point is worth to the SVM

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @property
    def used(self) -> tuple[int, ...]:
        """The attributes that have a line, in the card's order."""
        return tuple(dict.fromkeys(line.attribute for line in self.lines))

    def totals(self, values: np.ndarray, unknown: np.ndarray | None = None) -> np.ndarray:
        """(patients, columns). `unknown` marks the values that are NaN because the study has no
        such category. They were measured, so they meet no line and are not missing."""
        missing = np.isnan(values) if unknown is None else np.isnan(values) & ~unknown
        totals = np.tile(np.array(self.start, np.int64), (len(values), 1))
        for line in self.lines:
            met = meets(self.attributes[line.attribute], values[:, line.attribute], line.level)
            totals += np.outer(met, line.points)
            totals += np.outer(missing[:, line.attribute], line.if_missing)
        return totals

    def diagnose(self, totals: np.ndarray) -> np.ndarray:
        if self.cutoff is None:
            return np.array(self.labels)[totals.argmax(axis=1)]
        return np.where(totals[:, 0] >= self.cutoff, self.labels[0], 1 - self.labels[0])

    def leads(self, totals: np.ndarray) -> np.ndarray:
        """The points that each diagnosis has to spare."""
        if self.cutoff is not None:
            return np.maximum(totals[:, 0] - self.cutoff, self.cutoff - 1 - totals[:, 0])
        ordered = np.sort(totals, axis=1)
        return ordered[:, -1] - ordered[:, max(len(self.labels) - 2, 0)]

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.diagnose(self.totals(values))

    def probabilities(self, totals: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """The totals on the scale of an SVM with these thresholds, on which cards compare."""
        leads = np.full((len(totals), len(thresholds)), -np.inf if self.cutoff is None else 0.0)
        border = 0 if self.cutoff is None else self.cutoff - 0.5
        leads[:, self.labels] = self.log_odds * (totals - border)
        odds = thresholds * np.exp(leads - leads.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def meets(attribute: Attribute, values: np.ndarray, level: float | np.ndarray) -> np.ndarray:
    return values == level if attribute.categorical else values >= level
