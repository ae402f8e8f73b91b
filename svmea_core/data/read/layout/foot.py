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
        return not self.numeric and self.sample[text] > 1

    def is_unique(self, row: int) -> bool:
        codes = self.cells.codes if isinstance(self.cells, Texts) else self.cells
        return (codes == codes[row]).sum() == 1

    def is_foreign(self, text: str) -> bool:
        """A word among numbers or among ids such as P01, or a number among words."""
        if is_no_result(text) or not self.sample:
            return False
        if is_number(text):
            return not any(map(is_number, self.sample))
        numbered = all(re.search(r"\d", other) for other in self.sample)
        return self.numeric or (numbered and (" " in text or not re.search(r"\d", text)))

    def is_outside(self, row: int) -> bool:
        """Whether this row's number is under half the patients' least or over twice their most."""
        sizes, size = np.abs(self.numbers[self.body]), abs(self.numbers[row])
        return bool(size < np.fmin.reduce(sizes) / 2 or size > 2 * np.fmax.reduce(sizes))

    def sums_up(self, row: int, above: np.ndarray, as_maximum: bool) -> bool:
        """Whether this row's number is the sum or the unrounded mean of those above."""
        known, value = self.numbers[above], self.numbers[row]
        known = known[np.isfinite(known)]
        if len(known) < 5:
            return as_maximum
        if as_maximum:
            return bool(value >= known.max())
        if value > known.max():
            return bool(np.isclose(known.sum(), value, rtol=1e-4))
        unrounded = known.min() < known.max() and value != round(value, 2)
        return bool(unrounded and np.isclose(known.mean(), value, rtol=1e-6))


Filled = list[tuple[_Column, str]]  # a row's cells that are not empty


def foot_rows(grid: Grid, rows: np.ndarray) -> dict[int, str]:
    """Which of these filled rows are the table's foot, each with its caption."""
    if len(grid.columns) < 2 or len(rows) < 2:
        return {}
    half = MOST_COLUMNS // 2
    edges = grid.columns[:half] + grid.columns[half:][-half:]
    body = rows[: max(len(rows) - FOOT_ROWS, (len(rows) + 1) // 2)]
    columns = [_Column(cells, body, grid.options.decimal or ".") for cells in edges]
    # An empty row parts a foot from the table, unless empty rows are all over it.
    after_gaps = rows[1:][np.diff(rows) > 1]
    apart = after_gaps[after_gaps > body[-1]] if 3 * len(after_gaps) < len(rows) else rows[:0]
    found: dict[int, str] = {}
    unsure: dict[int, str] = {}  # a few words, which belong to the foot if a row above them does
    for row in rows[:0:-1][:FOOT_ROWS].tolist():
        filled = [(column, text) for column in columns if (text := cell_text(column.cells, row))]
        if not filled:
            break
        caption, parted = " ".join(text for _, text in filled[:4])[:60], (apart <= row).any()
        if _is_total(filled, row, rows[rows < row]):
            found |= unsure | {row: caption}
            unsure = {}
        elif _is_labelled(filled):
            break
        elif not unsure and _is_remark(filled, row, filled[0][0] is columns[0], parted):
            found[row] = caption
        elif len(filled) <= 2 and not is_number(filled[0][1]):
            unsure[row] = caption
        else:
            break
    return dict(sorted(found.items()))


def _is_labelled(filled: Filled) -> bool:
    """Whether the row has a label that patients have, such as a diagnosis."""
    return any(column.has_label(text) for column, text in filled)


def _is_total(filled: Filled, row: int, above: np.ndarray) -> bool:
    """A row with the caption of a total, or with the sums or the means of the rows above."""
    first, caption = filled[0]
    named = bool(_SUMMARY.fullmatch(caption)) and first.is_unique(row)
    maximum = named and caption.lower() == "max"  # or a patient's name
    if named and not maximum and not _is_labelled(filled):
        return True
    numeric = [column for column, text in filled if column.numeric and is_number(text)]
    plain = [column for column in numeric[:12] if not isinstance(column.cells, Texts)]
    sums = (column.sums_up(row, above, maximum) for column in plain)
    if not maximum and len(numeric[:12]) - len(plain) < 2 and not any(sums):
        return False  # spares parsing a long export's column of values
    matches = [
        column.sums_up(row, above, maximum) for column in numeric[:12] if column.numbers[row]
    ]
    return (
        bool(matches) and all(matches) if maximum else sum(matches) >= max(2, 2 * len(matches) / 3)
    )


def _is_remark(filled: Filled, row: int, at_left: bool, parted: bool) -> bool:
    """A note, a line of a legend or a row of counts. `parted`: it comes after an empty row."""
    first, caption = filled[0]
    worded = not is_number(caption) and first.is_unique(row)
    if worded and len(filled) == 1:
        aside = parted and (" " in caption or not at_left or first.is_foreign(caption))
        return aside or (at_left and is_caption([caption]))
    if worded and not first.is_foreign(caption):  # an id or a name like the others, or a key
        last, meaning = filled[-1]
        return parted and len(filled) == 2 and " " in meaning and last.is_foreign(meaning)
    if worded and parted and len(filled) <= 3:
        return True
    numbers = [(column, text) for column, text in filled if is_number(text)]
    misplaced = any(column.is_foreign(text) for column, text in numbers)
    if not (parted or misplaced) or len(first.body) < 5:
        return False
    outside = [column.is_outside(row) for column, _ in numbers if column.numeric]
    if parted and misplaced:
        return any(outside) or not outside
    return sum(outside) >= max(2, len(outside) / 2)
