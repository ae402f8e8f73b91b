"""How hard a search works, and the user's changes to what it found."""

from dataclasses import dataclass, replace
from typing import Literal

EffortName = Literal["quick", "standard", "thorough"]

REPEATED_ROWS = 2400  # a smaller table is split again until about this many rows were held out
TWICE_ROWS = 5000  # up to here it is split at least twice, since the cases may be few
REPEATED_CELLS = 2_500_000  # each fold keeps an SVM of all tests, which is as large as its rows
FEWEST_CANDIDATES = 40
FOLDS_SHARE = 0.5  # of the candidates: what a fold's searches get over all the repeats


@dataclass(frozen=True)
class Effort:
    candidates: int  # scored in the search on all rows
    rows: int  # a larger training set is subsampled for the search
    outer_folds: int
    repeats: int = 1  # of the whole cross-validation, each with other folds

    def fold_candidates(self, orders: int) -> int:
        """Repeats share the candidates: many short searches tell more than a few long ones."""
        worthwhile = min(self.candidates, 2 * 2**orders)
        return max(round(FOLDS_SHARE * worthwhile / self.repeats), FEWEST_CANDIDATES)

    def for_table(self, rows: int, classes: int, attributes: int = 1) -> Effort:
        """A large table needs fewer repeats, and a very wide one has no room for them. A candidate
        costs an SVM per pair of classes, so many classes get fewer candidates and repeats."""
        share, room = min(1, 6 / classes), REPEATED_CELLS / (rows * attributes)
        wanted = max(REPEATED_ROWS / rows, 2 if rows <= TWICE_ROWS else 1)
        repeats = max(round(share * min(self.repeats, wanted, room)), 1)
        return replace(self, candidates=round(share * self.candidates), repeats=repeats)


@dataclass(frozen=True)
class Edit:
    """A panel that a search chose, and what the user made of it."""

    origin: tuple[str, ...]
    result: tuple[str, ...]


EFFORTS: dict[EffortName, Effort] = {
    "quick": Effort(candidates=300, rows=600, outer_folds=5, repeats=2),
    "standard": Effort(candidates=1000, rows=1200, outer_folds=5, repeats=5),
    "thorough": Effort(candidates=3000, rows=2400, outer_folds=10, repeats=5),
}
