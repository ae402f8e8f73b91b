"""The smallest plausible change to a patient's values that makes the SVM answer otherwise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmea_core.explain.flags import Ranges
from svmea_core.prototypes.derived import Formula
from svmea_core.prototypes.model import Scale
from svmea_core.svm.model import Model

MOST_CHANGES = 5
MOST_FREE = 24  # attributes that the search may change
_COARSE, _FINE = 9, 200  # values tried per number, when choosing attributes and when shrinking
_BEAM = 6
_TRADES = 1000  # combinations tried, to trade one attribute's change against another's

_FIXED = re.compile(
    r"(?<![a-z])(ages?|sex|gender|male|female|race|ethnic\w*|birth\w*|born|height|pregnan\w*"
    r"|parity|gravid\w*|family|pedigree|history|prior|previous|genotype|edad|sexo|sexe|âge|alter"
    r"|geschlecht)(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class Counterfactual:
    values: np.ndarray  # the changed patient
    changed: tuple[int, ...]  # with the derived values that follow
    probabilities: np.ndarray
    label: int


def is_fixed(name: str) -> bool:
    """Whether the name suggests something that cannot change, such as age or sex."""
    return bool(_FIXED.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def counterfactual(
    model: Model,
    ranges: Ranges,
    patient: np.ndarray,
    free: Sequence[int],
    formulas: Sequence[Formula] = (),
) -> Counterfactual | None:
    """As few of the `free` attributes as the search can manage, moved as little as it can.

    Only measured values change, and only to recordable ones that are usual in the training rows.
    A derived value follows its sources. It moves by itself only in place of a source that the
    panel lacks or that was not measured.
    """
    measured = [j for j in free if not np.isnan(patient[j] + ranges.low[j])]
    movable = _movable(model.names, patient, measured, formulas)[:MOST_FREE]
    search = _Search(model, ranges, patient, formulas)
    flipping = search.fewest_changes(movable)
    if not len(flipping):
        return None
    shrunk = np.array([search.shrunk(search.traded(each)) for each in flipping])
    best = search.followed(shrunk[search.sizes(shrunk).argmin()][None])
    changed = tuple(np.flatnonzero(search.changes(best)[0]).tolist())
    return Counterfactual(
        best[0], changed, model.probabilities(best)[0], int(model.predict(best)[0])
    )


def _movable(
    names: Sequence[str], patient: np.ndarray, free: list[int], formulas: Sequence[Formula]
) -> list[int]:
    """Those of `free` that the search may set. A source takes the place of its derived value."""
    known = {name for name, value in zip(names, patient, strict=True) if not np.isnan(value)}
    formulas = [formula for formula in formulas if formula.name in known]
    order = [names[j] for j in free]
    for formula in reversed(formulas):  # a value that must stay holds its sources
        if formula.name not in order:
            order = [name for name in order if name not in formula.sources]
    for formula in reversed(formulas):
        if formula.name in order:
            sources, place = [s for s in formula.sources if s in order], order.index(formula.name)
            if sources or all(source in known or is_fixed(source) for source in formula.sources):
                order[place : place + 1] = sources
    return [names.index(name) for name in dict.fromkeys(order)]


class _Search:
    """Every candidate is a whole row of values, and the SVM itself judges each."""

    def __init__(
        self, model: Model, ranges: Ranges, patient: np.ndarray, formulas: Sequence[Formula]
    ) -> None:
        self.model, self.ranges, self.patient = model, ranges, patient
        self.formulas = [formula for formula in formulas if formula.name in model.names]
        self.scale = Scale(model.attributes, model.encoder)
        self.label = model.predict(patient[None])[0]
        self.effort = min(1.0, 200 / len(patient))  # wide rows are slow to score

    def followed(self, rows: np.ndarray) -> np.ndarray:
        """The rows with each derived value moved as its sources were."""
        rows, names = rows.copy(), self.model.names
        for formula in self.formulas:
            before, after = np.ones(len(formula.names)), np.ones((len(rows), len(formula.names)))
            for member, name in enumerate(formula.names[1:], 1):
                if name in names and not np.isnan(self.patient[j := names.index(name)]):
                    before[member], after[:, member] = self.patient[j], rows[:, j]
            j, shift = names.index(formula.name), formula.excess(after) - formula.excess(before)
            moved = formula.corrected(rows[:, [j]], 0, shift).round(
                self.model.attributes[j].decimals
            )
            rows[:, j] = np.where((after != before).any(axis=1), moved, rows[:, j])
        return rows

    def leads(self, rows: np.ndarray) -> np.ndarray:
        """The log ratio by which the patient's diagnosis beats the next; negative once it flips.

        It is infinite if a derived value would leave the range of the training rows.
        """
        given, rows = rows, self.followed(rows)
        beyond = (rows < self.ranges.lowest) | (rows > self.ranges.highest)
        odds = self.model.probabilities(rows) / self.model.thresholds
        rival = np.delete(odds, self.label, axis=1).max(axis=1)
        # The margin keeps a flip from resting on rounding.
        leads = np.log(np.maximum(odds[:, self.label], 1e-300) / np.maximum(rival, 1e-300)) + 1e-5
        return np.where((beyond & (rows != given)).any(axis=1), np.inf, leads)

    def changes(self, rows: np.ndarray) -> np.ndarray:
        return (rows != self.patient) & ~np.isnan(self.patient)

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        """The sum of the gaps on the SVM's scale, where any other category is 1 away."""
        gaps = np.abs(self.scale.places(rows) - self.scale.places(self.patient[None]))
        return np.minimum(gaps, 1).sum(axis=1)

    def options(self, index: int, count: int, towards: float | None = None) -> np.ndarray:
        """Plausible values of an attribute: all, or those from the patient's up to `towards`."""
        if index in self.ranges.seen:
            return self.ranges.seen[index]
        limits = self.ranges.low[index], self.ranges.high[index]
        first, last = limits if towards is None else (self.patient[index], towards)
        spaced = np.linspace(np.clip(first, *limits), last, count)
        return np.unique(spaced.round(self.model.attributes[index].decimals).clip(*limits)) + 0.0

    def fewest_changes(self, free: list[int]) -> np.ndarray:
        """Beam search, one more attribute at a time. Returns the nearest rows that flip."""
        beam, width = self.patient[None], max(round(_BEAM * self.effort), 1)
        for depth in range(min(MOST_CHANGES, len(free))):
            count = _COARSE if depth else 4 * _COARSE
            moves = [(j, self.options(j, count)) for j in free]
            rows = np.vstack([_varied(row, j, values) for row in beam for j, values in moves])
            rows = rows[self.changes(rows).sum(axis=1) == depth + 1]
            if not len(rows):
                break
            leads = self.leads(rows)
            if (leads < 0).any():
                return self._best_of_each_set(rows[leads < 0], self.sizes(rows[leads < 0]))[:width]
            beam = self._best_of_each_set(rows, leads)[:width]
        return beam[:0]

    def traded(self, row: np.ndarray) -> np.ndarray:
        """The nearest flipping row among mixtures of other values of the same attributes."""
        changed = np.flatnonzero(self.changes(row)).tolist()
        rng, rows = np.random.default_rng(0), np.tile(row, (round(_TRADES * self.effort) + 1, 1))
        for j in changed:
            end = self.ranges.high[j] if row[j] > self.patient[j] else self.ranges.low[j]
            rows[1:, j] = rng.choice(self.options(j, _FINE, end), len(rows) - 1)
        return self._nearest_flipping(row, rows)

    def shrunk(self, row: np.ndarray) -> np.ndarray:
        """Move each change back towards the patient for as long as the diagnosis stays flipped."""
        for j in np.tile(np.flatnonzero(self.changes(row)), 2):
            values = np.append(self.options(j, _FINE, row[j]), self.patient[j])
            row = self._nearest_flipping(row, _varied(row, j, values))
        return row

    def _nearest_flipping(self, known: np.ndarray, rows: np.ndarray) -> np.ndarray:
        rows = rows[self.sizes(rows) < self.sizes(known[None])]
        rows = np.vstack([known, rows[self.leads(rows) < 0]])
        return rows[self.sizes(rows).argmin()]

    def _best_of_each_set(self, rows: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """For each set of changed attributes its row of least cost, from the least upwards."""
        rows = rows[np.argsort(costs, kind="stable")]
        changes = self.changes(rows)
        _, firsts = np.unique(changes[:, changes.any(axis=0)], axis=0, return_index=True)
        return rows[np.sort(firsts)]


def _varied(row: np.ndarray, index: int, values: np.ndarray) -> np.ndarray:
    rows = np.tile(row, (len(values), 1))
    rows[:, index] = values
    return rows
