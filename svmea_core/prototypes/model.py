"""Prototypes in the patients' own units: a patient gets the class of the nearest one."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from svmea_core.data.cohort import Attribute
from svmea_core.data.scaling import Encoder


@dataclass(frozen=True, eq=False)
class Scale:
    """Puts each number between 0 and 1 as the SVM does. A category keeps its position."""

    attributes: tuple[Attribute, ...]
    encoder: Encoder

    @cached_property
    def categorical(self) -> np.ndarray:
        return np.array([attribute.categorical for attribute in self.attributes])

    @property
    def fill(self) -> np.ndarray:
        """What stands in for a missing value."""
        return self.encoder.fill

    def only(self, mask: np.ndarray) -> Scale:
        """The scale of some of the attributes."""
        whole = self.encoder
        encoder = replace(
            whole,
            fill=whole.fill[mask],
            knots=whole.knots[mask],
            levels=whole.levels[mask],
            widths=whole.widths[mask],
        )
        return Scale(tuple(compress(self.attributes, mask)), encoder)

    def places(self, values: np.ndarray) -> np.ndarray:
        return self._mapped(self.encoder.impute(values), self.encoder.knots, self.encoder.levels)

    def values(self, places: np.ndarray) -> np.ndarray:
        return self._mapped(places, self.encoder.levels, self.encoder.knots)

    def _mapped(self, rows: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        mapped = rows.astype(float)
        for index in np.flatnonzero(~self.categorical):
            mapped[:, index] = np.interp(rows[:, index], source[index], target[index])
        return mapped


@dataclass(frozen=True, eq=False)
class PrototypeModel:
    """Every method takes `values` with exactly the model's attributes, NaN where missing.

    An attribute's gap is |patient − prototype| on the scale, or 0 or 1 for a category. The
    distance is the weighted mean of the gaps over the attributes that the prototype cares about.
    """

    scale: Scale
    labels: np.ndarray  # (prototypes,) each one's class
    values: np.ndarray  # (prototypes, attributes) each one's thresholds
    cares: np.ndarray  # (prototypes, attributes) False for "don't care"
    weights: np.ndarray  # (attributes,) positive

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.scale.attributes

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @property
    def used(self) -> np.ndarray:
        """Which attributes any prototype cares about."""
        return self.cares.sum(axis=0) > 0

    @cached_property
    def places(self) -> np.ndarray:
        """`values` on the scale."""
        return self.scale.places(self.values)

    @cached_property
    def _rates(self) -> np.ndarray:
        """(prototypes, attributes) distance per unit of gap."""
        weights = self.weights * self.cares
        return weights / weights.sum(axis=1, keepdims=True)

    def distances(self, values: np.ndarray) -> np.ndarray:
        """(patients, prototypes)."""
        return self._distances(self.scale.places(values))

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """Each patient's nearest prototype; the first of them in a tie."""
        return self.distances(values).argmin(axis=1)

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.labels[self.nearest(values)]

    def contest(
        self, values: np.ndarray, labels: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each patient's nearest prototype, and the nearest of another class if there is one.

        With `labels`, the first is the nearest prototype of that class, if it has any.
        """
        return self._contest(self.distances(values), labels)

    def shares(self, values: np.ndarray) -> np.ndarray:
        """(patients, attributes) the pyramid: how far each attribute favours winner over rival.

        A patient's shares add up to the margin, the rival's distance less the winner's.
        """
        places = self.scale.places(values)
        winners, rivals = self._contest(self._distances(places), None)
        return self._terms(places, rivals) - self._terms(places, winners)

    def shares_between(self, values: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """The shares in a contest between two given prototypes."""
        places = self.scale.places(values)
        return self._terms(places, rival) - self._terms(places, winner)

    def importance(self, values: np.ndarray) -> np.ndarray:
        """Each attribute's mean absolute share over these patients, as a fraction of the total."""
        mean = np.abs(self.shares(values)).mean(axis=0)
        return mean / (mean.sum() or 1.0)

    def turning_points(self, first: int, second: int) -> np.ndarray:
        """Per attribute, the value between two prototypes at which it favours neither.

        NaN for a category, and where the two agree or either does not care.
        """
        pair = [first, second]
        places, rates = self.places[pair], self._rates[pair]
        exists = ~self.scale.categorical & self.cares[pair].all(axis=0) & (places[0] != places[1])
        even = (places * rates).sum(axis=0) / np.where(exists, rates.sum(axis=0), 1)
        return np.where(exists, self.scale.values(even[None])[0], np.nan)

    def gaps(self, places: np.ndarray, prototypes: int | np.ndarray) -> np.ndarray:
        """Each attribute's gap to one prototype, or to one per patient.

        A number beyond the outermost prototype counts as that prototype's. Without pruning this
        alters no diagnosis, and with it a shared file still needs no patient's extreme value.
        """
        within = places.clip(self.places.min(axis=0), self.places.max(axis=0))
        places = np.where(self.scale.categorical, places, within)
        # Numbers lie in [0, 1], so the cap only makes any two categories 1 apart.
        return np.minimum(np.abs(places - self.places[prototypes]), 1)

    def _terms(self, places: np.ndarray, prototypes: int | np.ndarray) -> np.ndarray:
        return self.gaps(places, prototypes) * self._rates[prototypes]

    def _distances(self, places: np.ndarray) -> np.ndarray:
        each = [self._terms(places, k).sum(axis=1) for k in range(len(self.labels))]
        return np.column_stack(each)

    def _contest(
        self, distances: np.ndarray, labels: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if labels is None:
            labels = self.labels[distances.argmin(axis=1)]
        # No distance exceeds 1, so adding 2 rules a prototype out unless there is no other.
        winners = (distances + 2 * (labels[:, None] != self.labels)).argmin(axis=1)
        rivals = (distances + 2 * (self.labels[winners, None] == self.labels)).argmin(axis=1)
        return winners, rivals
