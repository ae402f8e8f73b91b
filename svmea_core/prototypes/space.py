"""The space that is searched: one gene per numeric attribute and one per category."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.prototypes.model import PrototypeModel, Scale

# A prototype keeps out of this share at each end of its class's values, where typing errors lie.
TAIL = 0.01
# It also keeps out of this larger share, unless the value is a usual one in the whole cohort.
EXTREME = 0.025


@dataclass(frozen=True, eq=False)
class Space:
    """A number's gene is its place on the scale. A category's gene is 1 if it is held, else 0."""

    scale: Scale

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each attribute's genes start, and where the last one's end."""
        widths = [len(attribute.categories) or 1 for attribute in self.scale.attributes]
        return np.cumsum([0, *widths])

    @cached_property
    def owners(self) -> np.ndarray:
        """Each gene's attribute."""
        return np.repeat(np.arange(len(self.scale.attributes)), np.diff(self.starts))

    @cached_property
    def nominal(self) -> np.ndarray:
        """Which genes stand for a category."""
        return self.scale.categorical[self.owners]

    @property
    def even_weights(self) -> np.ndarray:
        """The weights that count every attribute alike. Two categories differ in two genes."""
        return np.where(self.scale.categorical, 0.5, 1.0)

    def encode(self, values: np.ndarray) -> np.ndarray:
        """(patients, genes), with missing values filled in."""
        places = self.scale.places(values)[:, self.owners]
        held = places == np.arange(len(self.owners)) - self.starts[self.owners]
        return np.where(self.nominal, held, places).astype(np.float32, order="C")

    def decode(self, genes: np.ndarray) -> np.ndarray:
        """The nearest patients that could have been recorded: real categories, no extra digits."""
        values = self.scale.values(genes[:, self.starts[:-1]])
        for index, attribute in enumerate(self.scale.attributes):
            if attribute.categorical:
                block = genes[:, self.starts[index] : self.starts[index + 1]]
                values[:, index] = block.argmax(axis=1)
            else:
                values[:, index] = values[:, index].round(attribute.decimals) + 0.0  # never −0
        return values

    def repaired(self, genes: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The genes within their limits, with each attribute's first strongest category alone."""
        repaired = genes.clip(low, high).astype(np.float32)
        if self.nominal.any():
            strengths, each = np.where(high > 0, genes, -np.inf), np.arange(len(self.owners))
            strongest = np.maximum.reduceat(strengths, self.starts[:-1], axis=1)[:, self.owners]
            firsts = np.where(strengths == strongest, each, len(each))
            held = np.minimum.reduceat(firsts, self.starts[:-1], axis=1)[:, self.owners] == each
            np.copyto(repaired, held, where=self.nominal)
        return repaired

    def rounded(self, genes: np.ndarray) -> np.ndarray:
        return self.encode(self.decode(genes))

    def model(self, labels: np.ndarray, genes: np.ndarray, weights: np.ndarray) -> PrototypeModel:
        values = self.decode(genes)
        cares = np.ones(values.shape, dtype=bool)
        weights = weights / self.even_weights
        return PrototypeModel(self.scale, labels, values, cares, weights / weights.sum())


@dataclass(frozen=True, eq=False)
class Limits:
    """What a plausible patient of each class looks like, as (classes, genes)."""

    low: np.ndarray
    typical: np.ndarray  # the median, or each category's frequency
    high: np.ndarray


def class_limits(space: Space, cohort: Cohort) -> Limits:
    """Each class's observed values. An attribute never recorded in a class stays at its fill."""
    fill = space.encode(space.scale.fill[None])
    genes = np.where(np.isnan(cohort.values)[:, space.owners], np.nan, space.encode(cohort.values))
    usual = _ranked(genes, [EXTREME, 1 - EXTREME])
    limits = np.tile(fill, (3, len(cohort.classes), 1))
    for label in np.unique(cohort.labels):
        own = genes[cohort.labels == label]
        least, lowest, low, median, high, highest, most = _ranked(
            own, [0, TAIL, EXTREME, 0.5, 1 - EXTREME, 1 - TAIL, 1]
        )
        frequency = np.nansum(own, axis=0) / np.maximum(np.isfinite(own).sum(axis=0), 1)
        numbers = [usual[0].clip(lowest, low), median, usual[1].clip(high, highest)]
        found = np.where(space.nominal, [least, frequency, most], numbers)
        limits[:, label] = np.where(np.isnan(median), fill, found)
    return Limits(*limits)


def _ranked(genes: np.ndarray, shares: list[float]) -> np.ndarray:
    """(shares, genes) recorded values, so that rounding never carries a prototype past them."""
    last = np.maximum(np.isfinite(genes).sum(axis=0) - 1, 0)
    ranks = np.rint(np.outer(shares, last)).astype(np.intp)
    return np.take_along_axis(np.sort(genes, axis=0), ranks, axis=0)
