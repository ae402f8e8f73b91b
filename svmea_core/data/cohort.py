"""The patients as numbers: what every model, search and evaluation works on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from pandas.util import hash_array


@dataclass(frozen=True)
class Attribute:
    """One predictor. A categorical attribute's values are positions in `categories`."""

    name: str
    categories: tuple[str, ...] = ()
    unit: str = ""
    decimals: int = 2  # the precision it was recorded with; 0 for whole numbers

    @property
    def categorical(self) -> bool:
        return bool(self.categories)

    def show(self, value: float) -> str:
        """The value as a clinician would write it."""
        if np.isnan(value):
            return "missing"
        if self.categorical:
            return self.categories[int(value)]
        return f"{value:.{self.decimals}f} {self.unit}".rstrip()


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows that have a diagnosis, with their predictors in the patients' own units."""

    attributes: tuple[Attribute, ...]
    values: np.ndarray  # (rows, attributes) float64; NaN where missing, never infinite
    classes: tuple[str, ...]
    labels: np.ndarray  # (rows,) positions in `classes`
    positive: int  # the class that is the disease
    groups: np.ndarray  # (rows,) one integer per patient; a patient's rows are never split up
    rows: np.ndarray  # (rows,) positions in the table they came from

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @property
    def counts(self) -> np.ndarray:
        """Rows in each class."""
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def n_patients(self) -> int:
        return int(np.count_nonzero(np.bincount(self.groups)))

    @property
    def measured(self) -> list[int]:
        """For each attribute, the patients who have a value of it."""
        patients = (self.groups[~np.isnan(column)] for column in self.values.T)
        return [int(np.count_nonzero(np.bincount(each))) for each in patients]

    def __len__(self) -> int:
        return len(self.labels)

    def positions(self, names: Iterable[str]) -> np.ndarray:
        """The columns of `values` that hold these attributes, in the order given."""
        position = {name: index for index, name in enumerate(self.names)}
        return np.array([position[name] for name in names], dtype=np.intp)

    def take(self, rows: np.ndarray) -> Cohort:
        """The same cohort with only these rows (positions or a mask)."""
        return replace(
            self,
            values=self.values[rows],
            labels=self.labels[rows],
            groups=self.groups[rows],
            rows=self.rows[rows],
        )

    @property
    def order(self) -> np.ndarray:
        """The rows by patient and then by content: the same patients in the same order, however
        the table was sorted."""
        if self.n_patients == len(self):
            return np.argsort(self.groups)
        return np.lexsort((self._row_keys(), self.groups))

    def in_order(self) -> Cohort:
        """The cohort to draw samples from and to fit on; see `order`."""
        return self.take(self.order)

    def renumbered(self) -> Cohort:
        """With the patients numbered by a hash of their rows, not by their place in the table."""
        keys = np.zeros(self.groups.max() + 1, np.uint64)
        np.add.at(keys, self.groups, self._row_keys())
        numbers = np.empty(len(keys), np.intp)
        numbers[np.argsort(keys, kind="stable")] = np.arange(len(keys))
        return replace(self, groups=numbers[self.groups])

    def _row_keys(self) -> np.ndarray:
        """Single precision hides how a file format rounded a number's last digits."""
        keys, columns = self.labels.astype(np.uint64), self.positions(sorted(self.names))
        step = 1 + 2**16 // len(self)  # a wide table has too many columns to convert one by one
        for start in range(0, len(columns), step):
            cells = self.values.T[columns[start : start + step]].clip(-1e38, 1e38) + 0.0
            for bits in np.where(np.isnan(cells), np.inf, cells).astype(np.float32).view(np.uint32):
                keys = hash_array(keys) + bits
        return hash_array(keys)

    def select(self, names: Iterable[str]) -> Cohort:
        """The same patients with only these attributes, in the order given."""
        columns = self.positions(names)
        attributes = tuple(self.attributes[column] for column in columns)
        return replace(self, attributes=attributes, values=self.values[:, columns])
