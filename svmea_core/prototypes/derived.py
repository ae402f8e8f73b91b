"""Values that are calculated from others, such as an index, and the formulas behind them.

A tariff says what a value is calculated from, but not how. The formula is recovered from the
patients as a weighted sum or a product of powers. Exact relations that no tariff states count too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmea_core.data.cohort import Cohort

Needs = Mapping[str, tuple[str, ...]]  # what each derived value is calculated from
NO_NEEDS: Needs = {}

MOST_ERROR = 0.04  # an unstated formula's median error, as a share of the value's usual deviation
FEWEST_ROWS = 30  # with every value of an unstated formula
MOST_SEARCHED = 100  # numeric attributes; a wider table has only its tariff's formulas
_PROMISING = 0.8  # the share of variance that makes two sources worth a closer look
_ROWS = 1000
_TINY = 1e-12  # stands for 0 in a product


@dataclass(frozen=True)
class Formula:
    """Σ slope × term = constant, where a term is a value or its logarithm."""

    names: tuple[str, ...]  # the derived value, then its sources
    logged: tuple[bool, ...]
    slopes: tuple[float, ...]  # 1 for the derived value
    constant: float

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def sources(self) -> tuple[str, ...]:
        return self.names[1:]

    def terms(self, values: np.ndarray) -> np.ndarray:
        """`values` ends in one entry for each of `names`."""
        return np.where(self.logged, np.log(np.maximum(values, _TINY)), values)

    def excess(self, values: np.ndarray) -> np.ndarray:
        """By how much the values miss the formula."""
        return self.terms(values) @ self.slopes - self.constant

    def corrected(self, values: np.ndarray, member: int, excess: np.ndarray) -> np.ndarray:
        """The value of one member that takes this excess away."""
        shift = np.clip(-excess / self.slopes[member], -1e300, 50 if self.logged[member] else 1e300)
        own = values[..., member]
        return np.maximum(own, _TINY) * np.exp(shift) if self.logged[member] else own + shift


def find_formulas(cohort: Cohort, needs: Needs) -> tuple[Formula, ...]:
    """Each comes after those of its sources. Of an unstated relation's columns, the last is taken
    for the derived one."""
    cohort = cohort.take(cohort.order[:: -(-len(cohort) // _ROWS)])
    kinds = {attribute.name: len(attribute.categories) for attribute in cohort.attributes}
    formulas = []
    for name in sorted(needs, key=lambda name: _depth(name, needs)):
        sources = needs[name]
        if kinds.get(name) == 0 and all(kinds.get(source, 3) <= 2 for source in sources):
            formula, error = _fitted(cohort, (name, *sources))
            formulas += [formula] if np.isfinite(error) else []
    stated = {name for formula in formulas for name in formula.names}
    for names in _promising(cohort.select(name for name in kinds if not kinds[name])):
        rows = np.isfinite(cohort.values[:, cohort.positions(names)]).all(axis=1).sum()
        if names[0] not in stated and rows >= FEWEST_ROWS:
            formula, error = _fitted(cohort, names)
            if error <= MOST_ERROR:
                formulas.append(formula)
                stated.add(formula.name)
    return tuple(formulas)


def _depth(name: str, needs: Needs) -> int:
    return max((1 + _depth(source, needs) for source in needs.get(name, ())), default=0)


def _fitted(cohort: Cohort, names: Sequence[str]) -> tuple[Formula, float]:
    """The better of a sum and a product, with its median error relative to the value's spread."""
    cohort = cohort.select(names)
    complete = cohort.values[np.isfinite(cohort.values).all(axis=1)]
    numeric = tuple(not attribute.categorical for attribute in cohort.attributes)
    best, least = Formula(tuple(names), numeric, (1.0,) * len(names), 0.0), np.inf
    for logged in ((False,) * len(names), numeric):
        values = complete[(complete[:, list(logged)] > 0).all(axis=1)]
        if len(values) <= max(2 * len(names), len(complete) / 2):
            continue
        formula = replace(best, logged=logged)
        terms, kept = formula.terms(values), np.ones(len(values), bool)
        design = np.column_stack([terms[:, 1:], np.ones(len(terms))])
        for _ in range(3):  # typing errors are left out of the next fit
            solution = np.linalg.lstsq(design[kept], terms[kept, 0])[0]
            errors = np.abs(terms[:, 0] - design @ solution)
            kept = errors <= np.quantile(errors, 0.8)
        slopes = (1.0, *(-solution[:-1]).tolist())
        formula = replace(formula, slopes=slopes, constant=float(solution[-1]))
        errors = np.abs(formula.corrected(values, 0, formula.excess(values)) - values[:, 0])
        spread = np.median(np.abs(values[:, 0] - np.median(values[:, 0])))
        # Half a recorded digit is rounding, not error.
        error = np.median(errors) - min(
            0.25 * 10.0 ** -cohort.attributes[0].decimals, 0.05 * spread
        )
        if spread > 0 and all(slopes) and error / spread < least:
            best, least = formula, float(error / spread)
    return best, least


def _promising(cohort: Cohort) -> list[tuple[str, ...]]:
    """For each attribute, the one and the two earlier ones that explain its ranks best."""
    count, names, found = len(cohort.attributes), cohort.names, list[tuple[str, ...]]()
    if not 2 <= count <= MOST_SEARCHED:
        return []
    known = np.isfinite(cohort.values)
    ranks = np.empty(cohort.values.shape)
    for column, ordered, values in zip(
        ranks.T, np.sort(cohort.values.T), cohort.values.T, strict=True
    ):
        column[:] = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    ranks = np.where(known, ranks - known.sum(axis=0), 0)
    squares = (ranks**2).T @ known
    r = ranks.T @ ranks / np.sqrt(np.maximum(squares * squares.T, 1e-9))
    for j in range(1, count):
        own, among = r[j, :j], r[:j, :j]
        if own.max() ** 2 > _PROMISING:
            found.append((names[j], names[own.argmax()]))
        explained = own**2 + own[:, None] ** 2 - 2 * np.outer(own, own) * among
        explained = np.triu(explained / np.maximum(1 - among**2, 0.01), 1)
        if explained.max() > _PROMISING:
            first, second = np.unravel_index(explained.argmax(), explained.shape)
            found.append((names[j], names[first], names[second]))
    return found
