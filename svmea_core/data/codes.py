"""Zeros and codes such as 999 that may stand for "not measured"."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from svmea_core.data.guessing import MOST_CATEGORIES
from svmea_core.data.names import counted, listed
from svmea_core.data.table import Column, Table, written
from svmea_core.memo import memoised

if TYPE_CHECKING:
    from svmea_core.data.roles import Choices

_NINES = (9, 99, 999, 9999, 99999, 999999)
# Surveys and registries tell kinds of missing apart: 97, 98 and 99, or 777, 888 and 999.
HIGH_CODES = frozenset(
    {code for n in _NINES for code in (n, n - 1, n - 2, n // 9 * 8, n // 9 * 7)}
    | {99.9, 99.99, 999.9, 999.99}
)
LOW_CODES = frozenset({0, -1, *(-code for code in HIGH_CODES)})
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
GAP = 5  # a code stands this many usual steps away from the nearest result


@dataclass(frozen=True)
class Code:
    column: str
    value: float
    cells: int
    nearest: float | None  # the closest of the other values; None among words

    def __str__(self) -> str:
        found = f"“{self.column}” is {written(self.value)} in {counted(self.cells, 'row')}"
        if self.nearest is None:
            return f"{found}, and its other values are words"
        side = "lowest" if self.value < self.nearest else "highest"
        return f"{found}, and its next {side} value is {self.nearest:g}"


def suspected_codes(table: Table, choices: Choices) -> list[Code]:
    """Those in attributes and in the diagnosis about which the user has not decided."""
    return [
        code
        for code in _all_codes(table)
        if choices.roles[code.column] in ("numeric", "categorical", "target")
        and code.column not in choices.real_values
        and code.value not in choices.missing_codes.get(code.column, ())
    ]


def code_names(codes: dict[str, tuple[float, ...]]) -> dict[str, tuple[str, float]]:
    """Each column and code, under a name such as "insulin=0"."""
    return {f"{name}={written(code)}": (name, code) for name in codes for code in codes[name]}


def code_notices(table: Table, choices: Choices) -> list[str]:
    notices = []
    if codes := suspected_codes(table, choices):
        named = listed(f"{code.column}={written(code.value)}" for code in codes)
        notices.append(f"Read as results, but may be codes for missing: {named}.")
    if treated := code_names(choices.missing_codes):
        notices.append(f"Treated as missing: {listed(treated)}.")
    return notices


@memoised
def _all_codes(table: Table) -> list[Code]:
    return [code for name, column in table.columns.items() for code in codes_in(name, column)]


def codes_in(name: str, column: Column) -> list[Code]:
    """The values at either end of a column that look like codes and stand apart from the rest."""
    numbers = column if isinstance(column, np.ndarray) else _numbers_among(column)
    low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    if low not in LOW_CODES and high not in HIGH_CODES:
        return []
    distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    cells = dict(zip(distinct.tolist(), counts.tolist(), strict=True))
    if isinstance(column, pd.Categorical) and all(
        abs(value) >= 9 and abs(value) in HIGH_CODES for value in cells
    ):
        return [Code(name, value, count, None) for value, count in cells.items()]
    top = _leading_codes(-distinct[::-1], LOW_CODES - {0, -1})
    rest = distinct[: len(distinct) - top]
    bottom = _leading_codes(rest, LOW_CODES)
    found = [(value, rest[bottom]) for value in rest[:bottom].tolist()]
    found += [(value, rest[-1]) for value in distinct[len(rest) :].tolist()]
    codes = [Code(name, value, cells[value], nearest) for value, nearest in found]
    return [code for code in codes if _plausible(code, len(column))]


def _numbers_among(labels: pd.Categorical) -> np.ndarray:
    """The labels that are numbers, and NaN for the others."""
    texts = labels.categories.tolist() if len(labels.categories) <= MOST_CATEGORIES else []
    numbers = [float(text) if _NUMBER.fullmatch(text) else np.nan for text in texts]
    if np.isnan(numbers).all():
        return np.array([np.nan])
    return np.append(numbers, np.nan)[labels.codes]


def _leading_codes(ascending: np.ndarray, codes: frozenset[float]) -> int:
    """How many of the first distinct values are codes, with a gap after the last of them."""
    run = next((at for at, value in enumerate(ascending) if value not in codes), len(ascending))
    return next((count for count in range(run, 0, -1) if _apart(ascending[count - 1 :])), 0)


def _plausible(code: Code, rows: int) -> bool:
    """One 0 or 99 may well be a result, and a column of mostly zeros counts something rare."""
    striking = abs(code.value) > 100 and written(code.value)[-1] != "7"
    return striking or 3 <= code.cells <= (0.6 if code.value == 0 else 1) * rows


def _apart(ascending: np.ndarray) -> bool:
    """Whether the first of these distinct values is far from the others."""
    code, rest = ascending[0], ascending[1:]
    if len(rest) < (10 if code == 0 else 2):
        return False
    gap = rest[0] - code
    if code == -1 and rest[0] >= 0 and len(rest) >= 10:  # the only negative value
        return True
    least = max(GAP * np.median(np.diff(rest[:10])), abs(code) / 4)
    return bool(gap >= least) and (code != -1 or rest[0] >= 0)
