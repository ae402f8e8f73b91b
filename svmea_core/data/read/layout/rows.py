"""Rows that are not patients: empty ones, repeated headers, and totals or notes at the foot."""

from dataclasses import replace

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.data.read.cells import is_missing
from svmea_core.data.read.grid import Cells, Grid, Texts
from svmea_core.data.read.layout.foot import foot_rows
from svmea_core.data.read.layout.subtotals import subtotal_rows


def without_other_rows(grid: Grid) -> Grid:
    if not grid.laid_out or not grid.columns or not len(grid.columns[0]):
        return grid
    empty = np.ones(len(grid.columns[0]), dtype=bool)
    for column in sorted(grid.columns, key=_distinct):  # the quickest first
        empty &= _blank(column)
        if not empty.any():
            break
    drop, notices = np.zeros_like(empty), []
    if not (grid.options.keep_totals or grid.options.keep_empty_rows):
        drop = _repeated_headers(grid)
        if drop.any():
            notices.append(f"Dropped {counted(drop.sum(), 'row')} repeating the header.")
        if len(subtotals := subtotal_rows(grid)) > 1:  # a single total belongs to the foot
            drop[subtotals] = True
            notices.append(f"Dropped {counted(len(subtotals), 'row')} of subtotals.")
        if foot := foot_rows(grid, np.flatnonzero(~empty & ~drop)):
            drop[list(foot)] = True
            notices.append(
                f"Dropped {counted(len(foot), 'row')} of totals or notes at the foot: "
                f"{listed(foot.values(), 3)}."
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


def _distinct(column: Cells) -> int:
    return len(column.texts) if isinstance(column, Texts) else 0


def _blank(column: Cells) -> np.ndarray:
    return is_missing(column.texts)[column.codes] if isinstance(column, Texts) else np.isnan(column)


def _repeated_headers(grid: Grid) -> np.ndarray:
    named = [pair for pair in zip(grid.header, grid.columns, strict=True) if pair[0]]
    texts = [(name, column) for name, column in named if isinstance(column, Texts)]
    repeats = np.full(len(grid.columns[0]), 2 * len(texts) > len(named))
    for name, column in sorted(texts, key=lambda pair: _distinct(pair[1])):
        if not repeats.any():
            break
        repeats &= np.array([text == name for text in column.texts])[column.codes]
    return repeats
