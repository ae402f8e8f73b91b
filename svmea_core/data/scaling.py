"""Turn patients' values into the columns an SVM sees: impute, scale to [0, 1], one-hot encode."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from svmea_core.data.cohort import Attribute

Scaling = Literal["robust", "rank", "minmax"]

KNOTS = 41
# Two one-hot columns differ between categories, so a mismatch adds 1 to the squared distance.
ONE_HOT = 0.5**0.5


@dataclass(frozen=True, eq=False)
class Encoder:
    """Every number is scaled by the piecewise-linear map from its `knots` to its `levels`."""

    fill: np.ndarray  # (attributes,) the median, or the commonest category
    knots: np.ndarray  # (attributes, knots) from the smallest training value to the largest
    levels: np.ndarray  # (attributes, knots)
    widths: np.ndarray  # (attributes,) columns each takes; more than 1 means one-hot

    @cached_property
    def owners(self) -> np.ndarray:
        """The attribute that each encoded column belongs to."""
        return np.repeat(np.arange(len(self.widths)), self.widths)

    def impute(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.fill, values)

    def transform(self, values: np.ndarray) -> np.ndarray:
        columns = np.empty((len(self.owners), len(values)))
        start = 0
        for index, column in enumerate(self.impute(values).T):
            width = self.widths[index]
            if width == 1:
                columns[start] = np.interp(column, self.knots[index], self.levels[index])
            else:
                columns[start : start + width] = ONE_HOT * (column == np.arange(width)[:, None])
            start += width
        return np.ascontiguousarray(columns.T)


def fit_encoder(
    values: np.ndarray, attributes: Sequence[Attribute], scaling: Scaling = "robust"
) -> Encoder:
    """Learn the preprocessing from training rows.

    "rank" is immune to skew and typing errors but forgets distances; "minmax" is the reverse.
    "robust" is the mean of the rank and of min-max between the 2.5th and 97.5th percentiles.
    """
    ordered = np.sort(values.T, axis=1)  # missing values go last
    known = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1), 1)
    places = np.rint(np.linspace(0, 1, KNOTS) * (known[:, None] - 1)).astype(np.intp)
    knots = np.nan_to_num(np.take_along_axis(ordered, places, axis=1))
    fill = knots[:, KNOTS // 2].copy()
    widths = np.ones(len(attributes), np.intp)
    for index, attribute in enumerate(attributes):
        if len(attribute.categories) > 2:
            widths[index] = len(attribute.categories)
            codes = ordered[index][~np.isnan(ordered[index])].astype(np.intp)
            fill[index] = np.bincount(codes, minlength=1).argmax()
    return Encoder(fill, knots, _levels(knots, scaling), widths)


def _levels(knots: np.ndarray, scaling: Scaling) -> np.ndarray:
    if scaling == "minmax":
        return _stretch(knots)
    # Tied knots share their mid-rank, so a common value maps to one level.
    ranks = _stretch(_run_starts(knots) - _run_starts(knots[:, ::-1])[:, ::-1])
    if scaling == "rank":
        return ranks
    return _stretch(ranks + _stretch(np.clip(knots, knots[:, [1]], knots[:, [-2]])))


def _run_starts(knots: np.ndarray) -> np.ndarray:
    """For each knot, the place of the first that is equal to it."""
    new = np.diff(knots, axis=1, prepend=knots[:, :1]) != 0
    return np.maximum.accumulate(new * np.arange(knots.shape[1]), axis=1)


def _stretch(rising: np.ndarray) -> np.ndarray:
    span = rising[:, [-1]] - rising[:, [0]]
    return (rising - rising[:, [0]]) / np.where(span > 0, span, 1)
