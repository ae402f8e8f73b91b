"""Held-out predictions, from which every figure, interval, curve and verdict is computed."""

from dataclasses import dataclass, replace

import numpy as np

from svmea_core.memo import Memo, memoised

EXTERNAL = -1  # the fold of every row when one frozen model scored another table
LABEL = np.int8  # of predictions: a large study holds dozens of records, and 50 classes at most


@dataclass(frozen=True, eq=False)
class HeldOut(Memo):
    """Predictions, each from a model that was not fitted, tuned or selected on its row.

    The arrays hold one repeat of the cross-validation after another. A patient's repeats share
    a group, so a figure is their mean and its interval gains no patients from them.
    """

    labels: np.ndarray  # (rows,) the true classes
    probabilities: np.ndarray  # (rows, classes)
    predictions: np.ndarray  # (rows,) from the probabilities and that fold's thresholds
    groups: np.ndarray  # (rows,) patients
    folds: np.ndarray  # (rows,) the outer fold that held the row out, or EXTERNAL
    positive: int  # the class that sensitivity is about
    repeats: int = 1

    @property
    def n_rows(self) -> int:
        """The table's rows, each counted once."""
        return len(self.labels) // self.repeats

    def count(self, among: np.ndarray) -> int:
        """The rows for which this holds in an average repeat."""
        return round(int(np.count_nonzero(among)) / self.repeats)

    def by_repeat(self, values: np.ndarray) -> np.ndarray:
        """One of the record's arrays as (repeats, rows, ...)."""
        return values.reshape(self.repeats, self.n_rows, *values.shape[1:])

    @property
    def n_classes(self) -> int:
        return self.probabilities.shape[1]

    @property
    def ill(self) -> np.ndarray:
        return self.labels == self.positive

    @property
    def risks(self) -> np.ndarray:
        """Each row's probability of the disease."""
        return self.probabilities[:, self.positive]

    @memoised
    def about(self, label: int) -> HeldOut:
        """The same record, with this class as the one that is set against the rest."""
        return self if label == self.positive else replace(self, positive=label)

    @memoised
    def against_rest(self) -> HeldOut:
        """The record with two classes: the positive one, and all the others together."""
        if self.n_classes == 2:
            return self
        return replace(
            self,
            labels=self.ill.astype(np.intp),
            probabilities=np.column_stack([1 - self.risks, self.risks]),
            predictions=(self.predictions == self.positive).astype(np.intp),
            positive=1,
        )

    def take(self, rows: np.ndarray) -> HeldOut:
        """Only these of the table's rows (positions or a mask), in every repeat."""
        return self._only(self.by_repeat(np.arange(len(self.labels)))[:, rows])

    @memoised
    def first(self, repeats: int) -> HeldOut:
        """Only the first repeats."""
        if repeats >= self.repeats:
            return self
        return self._only(self.by_repeat(np.arange(len(self.labels)))[:repeats])

    def _only(self, entries: np.ndarray) -> HeldOut:
        arrays = (self.labels, self.probabilities, self.predictions, self.groups, self.folds)
        labels, probabilities, predictions, groups, folds = (a[entries.ravel()] for a in arrays)
        return HeldOut(
            labels, probabilities, predictions, groups, folds, self.positive, len(entries)
        )
