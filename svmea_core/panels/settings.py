"""How hard a search works."""

from dataclasses import dataclass, replace
from typing import Literal

EffortName = Literal["quick", "standard", "thorough"]


@dataclass(frozen=True)
class Effort:
    candidates: int  # scored in each search
    rows: int  # a larger training set is subsampled for the search
    outer_folds: int
    repeats: int = 1  # of the whole cross-validation, each with other folds

    def for_classes(self, count: int) -> "Effort":
        """A candidate costs an SVM per pair of classes, so many classes get fewer candidates."""
        return replace(self, candidates=round(self.candidates * min(1, 8 / count)))


EFFORTS: dict[EffortName, Effort] = {
    "quick": Effort(candidates=300, rows=600, outer_folds=5),
    "standard": Effort(candidates=1000, rows=1200, outer_folds=5),
    "thorough": Effort(candidates=3000, rows=2400, outer_folds=10),
}
