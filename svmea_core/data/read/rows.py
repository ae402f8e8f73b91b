"""Rows that are not patients: empty ones, repeated headers, and totals or notes at the foot."""

import re
from dataclasses import replace

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.data.read.cells import is_missing
from svmea_core.data.read.grid import Cells, Grid, Texts, cell_text

FOOT_ROWS = 12
_SUMMARY = re.compile(
    r"((grand|overall|column) )?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|mean|average|avg"
    r"|median|mittelwert|moyenne|count|sd|std|stdev|min|max|minimum|maximum)"
    r"( (patients|rows|cost|price)| ?\(.*\))?:?",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"[*#(†©`].*|.*\w: .*|\S+( \S+){3,}|n ?= ?\d+"
    r"|(end of|exported|generated|printed|created|source|notes?|page \d+|confidential)\b.*",
    re.IGNORECASE,
)


def is_footer(cells: list[str]) -> bool:
    """Whether a row at the foot reads like a total or a note."""
    filled = [cell for cell in cells if cell]
    noted = len(filled) == 1 and cells[0] and _NOTE.fullmatch(cells[0])
    return bool(filled and (noted or _SUMMARY.fullmatch(filled[0])))


def without_other_rows(grid: Grid) -> Grid:
    if not grid.laid_out or not grid.columns or not len(grid.columns[0]):
        return grid
    empty = np.ones(len(grid.columns[0]), dtype=bool)
    for column in sorted(grid.columns, key=lambda column: isinstance(column, Texts)):  # cheap first
        empty &= _blank(column)
        if not empty.any():
            break
    drop, notices = np.zeros_like(empty), []
    if not (grid.options.keep_totals or grid.options.keep_empty_rows):
        drop = _repeated_headers(grid)
        if drop.any():
            notices.append(f"Dropped {counted(drop.sum(), 'row')} repeating the header.")
        if foot := _foot(grid, np.flatnonzero(~empty & ~drop)):
            drop[list(foot)] = True
            notices.append(
                f"Dropped {counted(len(foot), 'row')} of totals or notes at the foot: "
                f"{listed(reversed(foot.values()), 3)}."
            )
    if grid.options.keep_empty_rows:
        # A run of them under a table of several columns is what a spreadsheet left behind.
        end = np.flatnonzero(~empty & ~drop).max(initial=-1) + 1
        left_behind = 0 < end < len(empty) - 1 and len(grid.columns) > 3
        empty[: end if left_behind else None] = False
    if empty.any():
        notices.append(f"Dropped {counted(empty.sum(), 'empty row')}.")
    if not notices:
        return grid
    kept = np.flatnonzero(~drop & ~empty)
    columns = [column[kept] for column in grid.columns]
    return replace(grid, columns=columns, notices=(*grid.notices, *notices))


def _blank(column: Cells) -> np.ndarray:
    return is_missing(column.texts)[column.codes] if isinstance(column, Texts) else np.isnan(column)


def _repeated_headers(grid: Grid) -> np.ndarray:
    named = [pair for pair in zip(grid.header, grid.columns, strict=True) if pair[0]]
    texts = [(name, column) for name, column in named if isinstance(column, Texts)]
    repeats = np.full(len(grid.columns[0]), 2 * len(texts) > len(named))
    for name, column in texts:
        if not repeats.any():
            break
        repeats &= np.array([text == name for text in column.texts])[column.codes]
    return repeats


def _foot(grid: Grid, rows: np.ndarray) -> dict[int, str]:
    """The last rows that are totals or notes, from the bottom up, each with its caption."""
    found: dict[int, str] = {}
    for row in rows[:0:-1][:FOOT_ROWS]:
        cells = [cell_text(column, row) for column in grid.columns]
        position = next(position for position, cell in enumerate(cells) if cell)
        column = grid.columns[position]
        # "Total" is also a kind of gastrectomy, but then other rows say so too.
        alone = isinstance(column, Texts) and (column.codes == column.codes[row]).sum() == 1
        remark = (
            cells[position].count(" ") > 1
            and not any(cells[1:])
            and row - 1 not in rows[-FOOT_ROWS - 1 :]
        )
        if len(cells) > 1 and alone and (remark or is_footer(cells)):
            found[row] = cells[position][:60]
        elif _adds_up(grid, rows[rows < row], row):
            found[row] = "the sums of the columns"
        else:
            break
    return found


def _adds_up(grid: Grid, above: np.ndarray, row: int) -> bool:
    numeric = [c for c in grid.columns if isinstance(c, np.ndarray) and abs(c[row]) > 0]
    if len(above) < 5 or len(numeric) < 2:
        return False
    return all(np.isclose(np.nansum(column[above]), column[row], rtol=1e-4) for column in numeric)
