"""Rows in the middle of a table that add up the rows above them, as Excel's Subtotal writes."""

import numpy as np

from svmea_core.data.read.grid import Grid, Texts

MOST_SUBTOTALS = 1000  # more rows than this with such a word are results, as "Total protein" is
MOST_TEXTS = 50_000
CAPTIONS = ("total", "summe", "ergebnis")


def subtotal_rows(grid: Grid) -> list[int]:
    """Those with a caption, whose numbers are mostly the sums of the rows since the last one."""
    captioned = np.zeros(len(grid.columns[0]), bool)
    for column in grid.columns:
        if isinstance(column, Texts) and _has_caption(" ".join(column.texts[:MOST_TEXTS])):
            captioned |= np.array(list(map(_has_caption, column.texts)))[column.codes]
    if not 0 < captioned.sum() <= MOST_SUBTOTALS:
        return []
    numeric = [column for column in grid.columns if isinstance(column, np.ndarray)][:12]
    found, start = list[int](), 0
    for row in np.flatnonzero(captioned).tolist():
        filled = [column for column in numeric if abs(column[row]) > 0]
        sums = sum(np.isclose(np.nansum(c[start:row]), c[row], rtol=1e-4) for c in filled)
        if sums >= max(2, 2 * len(filled) / 3) and (row - start > 1 or found):
            found.append(row)
            start = row + 1
    return found


def _has_caption(text: str) -> bool:
    text = text.lower()
    return any(word in text for word in CAPTIONS)
