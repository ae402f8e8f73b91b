"""What typing a column needs to know, and what it gives."""

from dataclasses import dataclass

from svmea_core.data.read.cells.marks import Reading
from svmea_core.data.read.grid import Cells
from svmea_core.data.table import Question

CELLS_NAMED = 5


@dataclass(frozen=True)
class Context:
    """What the rest of the file, and the user, say about a column."""

    mark: Reading = "shown"
    gaps: frozenset[str] = frozenset()  # markers that the file uses for missing elsewhere
    answer: str = ""
    by_hand: bool = False  # a sheet or a text file, where people leave a blank for no
    new_patients: bool = False  # their few rows show too little to judge a column by


@dataclass(frozen=True, eq=False)
class Typed:
    column: Cells  # texts are then sorted labels, and code -1 is missing
    changes: tuple[str, ...] = ()
    unit: str = ""
    question: Question | None = None
    answer: str = ""  # how it was read, if new patients must be read the same way
