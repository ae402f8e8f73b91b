"""Totals, counts, legends and notes under a table: the last rows that are unlike its patients."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmea_core.data.read.cells import is_no_result, is_number, parse_results
from svmea_core.data.read.grid import Cells, Grid, Texts, cell_text
from svmea_core.data.table import DecimalMark

FOOT_ROWS = 60
SAMPLE_ROWS = 100  # of patients, to learn what each column holds
MOST_COLUMNS = 60
_SUMMARY = re.compile(
    r"((grand|overall|column) )?((sub)?totals?|totale|totaal|sum|summe|suma|somme|gesamt|mean"
    r"|average|avg|median|mittelwert|moyenne|count|sd|std|stdev|min|max|minimum|maximum)"
    r"( (patients|rows|cost|price)| ?\(.*\))?:?",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"[*#(†©`].*|.*\w: .*|[^=]+ = .+|(legend|key|abbreviations):?|\S+( \S+){3,}|n ?= ?\d+"
    r"|(end of|exported|generated|printed|created|source|notes?|page \d+|confidential)\b.*",
    re.IGNORECASE,
)


def is_caption(cells: list[str]) -> bool:
    """Whether a row at the foot reads like a total or a note."""
    filled = [cell for cell in cells if cell]
    noted = len(filled) == 1 and cells[0] and _NOTE.fullmatch(cells[0])
    return bool(filled and (noted or _SUMMARY.fullmatch(filled[0])))


@dataclass(frozen=True, eq=False)
class _Column:
    """A column, and what its patients hold. The rows of `body` are taken to be patients."""

    cells: Cells
    body: np.ndarray
    decimal: DecimalMark

    @cached_property
    def sample(self) -> Counter[str]:
        rows = self.body[:: 1 + len(self.body) // SAMPLE_ROWS]
        texts = (cell_text(self.cells, row) for row in rows)
        return Counter(text for text in texts if not is_no_result(text))

    @cached_property
    def numeric(self) -> bool:
        if not isinstance(self.cells, Texts):
            return True
        return (
            2 * sum(n for text, n in self.sample.items() if is_number(text)) > self.sample.total()
        )

    @cached_property
    def numbers(self) -> np.ndarray:
        if not isinstance(self.cells, Texts):
            return self.cells
        return parse_results(self.cells.texts, self.decimal).numbers[self.cells.codes]

    def has_label(self, text: str) -> bool:
        return isinstance(self.cells, Texts) and not self.numeric and self.sample[text] > 1

    def has_only_words(self) -> bool:
        return not self.numeric and not any(map(is_number, self.sample))

    def is_unique(self, row: int) -> bool:
        return (
            isinstance(self.cells, Texts) and (self.cells.codes == self.cells.codes[row]).sum() == 1
        )

    def is_outside(self, row: int) -> bool:
        """Whether this row's number is under half the patients' least or over twice their most."""
        sizes, size = np.abs(self.numbers[self.body]), abs(self.numbers[row])
        return bool(size < np.fmin.reduce(sizes) / 2 or size > 2 * np.fmax.reduce(sizes))


def foot_rows(grid: Grid, rows: np.ndarray) -> dict[int, str]:
    """Which of these filled rows are the table's foot, each with its caption."""
    tail = rows[1:][-FOOT_ROWS:]
    if len(grid.columns) < 2 or not len(tail):
        return {}
    half = MOST_COLUMNS // 2
    edges = grid.columns[:half] + grid.columns[half:][-half:]
    body = rows[: max(len(rows) - FOOT_ROWS, (len(rows) + 1) // 2)]
    columns = [_Column(cells, body, grid.options.decimal or ".") for cells in edges]
    # Empty rows part a foot from the table, unless they part all its rows.
    gaps = rows[1:][np.diff(rows) > 1]
    parted = (
        gaps[gaps > body[-1]].min(initial=rows[-1] + 1) if len(gaps) < len(rows) / 3 else np.inf
    )
    found: dict[int, str] = {}
    unsure: dict[int, str] = {}  # rows with little in them, which are a foot only under a total
    for row in tail[::-1].tolist():
        filled = [(column, text) for column in columns if (text := cell_text(column.cells, row))]
        caption = filled[0][1][:60] if filled else ""
        above = rows[rows < row]
        if _is_total(filled, above, row):
            found |= unsure | {row: "the sums of the columns" if is_number(caption) else caption}
            unsure = {}
        elif not unsure and filled and _is_remark(filled, columns, row, row >= parted):
            found[row] = caption
        elif len(filled) <= 2 and caption and not is_number(caption) and not _is_labelled(filled):
            unsure[row] = caption
        else:
            break
    return dict(sorted(found.items()))


def _is_labelled(filled: list[tuple[_Column, str]]) -> bool:
    """Whether the row has one of the labels that patients have, such as a diagnosis."""
    return any(column.has_label(text) for column, text in filled)


def _is_total(filled: list[tuple[_Column, str]], above: np.ndarray, row: int) -> bool:
    """A row with the caption of a total, or with the sums or the means of the rows above."""
    if not filled:
        return False
    first, caption = filled[0]
    # "Total" is also a kind of gastrectomy, and Max a name, but then the rest is a patient's.
    named = bool(_SUMMARY.fullmatch(caption)) and first.is_unique(row)
    if named and not _is_labelled(filled) and caption.lower() != "max":
        return True
    numeric = [c for c, text in filled if c.numeric and is_number(text) and c.numbers[row] != 0]
    if len(above) < 5 or len(numeric) < (1 if named else 2):
        return False

    def matches(column: _Column) -> bool:
        known, value = column.numbers[above], column.numbers[row]
        known = known[np.isfinite(known)]
        if len(known) < 2 or (named and value >= known.max()):
            return len(known) >= 2
        unrounded = known.min() < known.max() and value != round(value, 1)
        mean = unrounded and np.isclose(known.mean(), value, rtol=1e-6)
        return bool(mean or (value > known.max() and np.isclose(known.sum(), value, rtol=1e-4)))

    measured = [column for column in numeric[:12] if np.ptp(column.numbers[above[:50]]) != 1]
    return bool(measured) and all(map(matches, measured if len(measured) > 1 else numeric[:12]))


def _is_remark(
    filled: list[tuple[_Column, str]], columns: list[_Column], row: int, parted: bool
) -> bool:
    """A note, a line of a legend or a row of counts. `parted`: it comes after an empty row."""
    first, caption = filled[0]
    if _is_labelled(filled):
        return False
    if len(filled) == 1 and first is columns[0] and first.is_unique(row) and is_caption([caption]):
        return True
    numbers = [column for column, text in filled if is_number(text)]
    if not numbers:  # a patient without results still has an id like the others
        like_an_id = len(filled) == 1 and not first.numeric and " " not in caption
        noted = first.is_unique(row) and not is_no_result(caption) and len(filled) <= 3
        return (
            parted and noted and not (like_an_id and first is columns[0] and caption[-1].isdigit())
        )
    misplaced = [column.has_only_words() for column in numbers if not column.numeric]
    if not parted and not any(misplaced):
        return False
    outside = [column.is_outside(row) for column in numbers if column.numeric]
    if any(misplaced):
        return (parted and (any(outside) or not outside)) or 2 * sum(outside) > len(outside) > 1
    return 2 * sum(outside) > len(outside) > 1 and len(first.body) >= 10
