"""What the three kinds of workbook have in common: sheets of cells, as their user sees them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from svmea_core.data.names import counted, listed, match_names
from svmea_core.data.read.grid import SPARE_ROWS, Span, check_shape
from svmea_core.data.table import written
from svmea_core.errors import InputError

FAR_ROWS, FAR_COLUMNS = 1000, 100  # this much empty space parts a stray cell from the table
MOST_STRAYS = 100


class Shown(str):
    """A number whose format is part of its meaning, as in 49% or 000451. Its mark is a point."""


class Failed(str):
    """A formula's error, such as #DIV/0!."""


@dataclass(frozen=True, eq=False)
class Sheet:
    cells: np.ndarray  # (rows, columns) of objects, from A1 on; "" is an empty cell
    merged: Sequence[Span] = ()
    hidden_rows: Sequence[range] = ()
    hidden_columns: Sequence[range] = ()
    notices: Sequence[str] = ()
    padded: dict[tuple[int, int], Shown] = field(default_factory=dict)  # 2024.10, not 2024.1


@dataclass(frozen=True, eq=False)
class Book:
    visible: dict[str, bool]  # each sheet's name
    load: Callable[[str, bool], Sheet]  # by name; the flag asks for `Sheet.padded`


def named_sheet(typed: str, names: Sequence[str]) -> str:
    if not (found := match_names([typed], names)):
        raise InputError(f"There is no sheet “{typed}”. Choose from {listed(names)}.")
    return found[typed]


def address(row: int, column: int) -> str:
    """A1 for (0, 0)."""
    return f"{letters(column)}{row + 1}"


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def strays(rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Which of these filled cells lie far outside the table, and a notice that names them.

    A sheet is held as one rectangle, so one cell in its last row would take gigabytes.
    """
    far = _beyond_a_gap(rows, FAR_ROWS) | _beyond_a_gap(columns, FAR_COLUMNS)
    check_shape(rows[~far].max(initial=-1) + 1, columns[~far].max(initial=-1) + 1, SPARE_ROWS)
    where = listed(map(address, rows[far].tolist(), columns[far].tolist(), strict=True), 3)
    notice = f"Left out {counted(far.sum(), 'stray cell')} far from the table: {where}."
    return far, [notice] if far.any() else []


def rectangle(cells: Iterable[tuple[int, int, object]]) -> tuple[np.ndarray, list[str]]:
    """Filled cells, each with its row and column, laid out without the strays."""
    found = np.array(list(cells), dtype=object).reshape(-1, 3)
    rows, columns = found[:, :2].astype(int).T
    far, notices = strays(rows, columns)
    rows, columns = rows[~far], columns[~far]
    laid = np.full((rows.max(initial=-1) + 1, columns.max(initial=-1) + 1), "", dtype=object)
    laid[rows, columns] = found[~far, 2]
    return laid, notices


@lru_cache(256)
def format_kind(code: str) -> str:
    """Whether a number format shows a `percent`, a `code` such as 000451, or `padded` decimals."""
    bare = re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", code).split(";")[0]
    if "%" in bare:
        return "percent"
    return "code" if re.fullmatch("00+", code) else "padded" if re.fullmatch(r"0\.0+", code) else ""


def shown(value: float, code: str) -> Shown:
    """The number in its format, but never rounded."""
    if format_kind(code) == "percent":
        return Shown(written(float(f"{value * 100:.15g}")) + "%")
    text = f"{value:0{len(code)}.{len(code.partition('.')[2])}f}"
    return Shown(text if float(text) == value else written(value))


def _beyond_a_gap(positions: np.ndarray, gap: int) -> np.ndarray:
    counts = np.bincount(positions)
    used = np.flatnonzero(counts)
    for end in used[:-1][np.diff(used) > gap]:
        beyond = counts[end + 1 :].sum()
        if beyond <= MOST_STRAYS and 2 * beyond <= len(positions):
            return positions > end
    return np.zeros(len(positions), dtype=bool)
