"""Decimal marks and thousands marks. "1,234" and "1.234" can be read with either."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from svmea_core.data.table import DecimalMark

# Where the file's decimal mark comes from, or else the user's answer for this column. A "firm"
# mark is shown by a file whose rows may be too few for their sizes to overrule it.
Reading = Literal["assumed", "shown", "firm", "given", "thousands", "decimals"]

MARKS: tuple[DecimalMark, ...] = (".", ",")
EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
NEAR, FAR = 0.75, 1.5  # powers of ten between a reading and the column's other numbers


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    plain = rf"(?:[0-9]+(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    groups = rf"(?:[{thousands} '’][0-9]{{3}})+|(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    return re.compile(rf"[+-]?(?:{plain}|[1-9][0-9]{{0,2}}(?:{groups})(?:[{decimal}][0-9]*)?)")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def fits(digits: str, decimal: DecimalMark) -> bool:
    return bool(_NUMBER[decimal].fullmatch(digits))


def read_digits(
    digits: Sequence[str], decimal: DecimalMark, reading: Reading, certain: Sequence[bool]
) -> tuple[np.ndarray, int | None]:
    """One column's numbers, NaN where there is none, and the position of one that is in doubt.

    Most cells can be read one way only. The others follow those, then the rest of the file.
    """
    other: DecimalMark = "," if decimal == "." else "."
    numbers = np.full(len(digits), np.nan)
    either: dict[str, list[int]] = {decimal: [], other: []}
    roles: set[tuple[str, bool]] = set()  # a mark, and whether a cell shows it to be decimal
    for at, text in enumerate(digits):
        if not certain[at] and EITHER_WAY.fullmatch(text):
            either[text[-4]].append(at)
        elif mark := decimal if fits(text, decimal) else other if fits(text, other) else None:
            numbers[at] = float(text.translate(_TO_PYTHON[mark]))
            if not certain[at]:
                roles.update([(each, each == mark) for each in MARKS if each in text])
    doubtful = None
    for sign, places in either.items():
        if places:
            thousands = np.array([float(digits[at].replace(sign, "")) for at in places])
            is_decimal, sure = _role(sign, sign == decimal, reading, roles, thousands, numbers)
            numbers[places] = thousands / 1000 if is_decimal else thousands
            doubtful = doubtful if sure else places[0]
    return numbers, doubtful


def _role(
    mark: str,
    usual: bool,
    reading: Reading,
    roles: set[tuple[str, bool]],
    thousands: np.ndarray,
    others: np.ndarray,
) -> tuple[bool, bool]:
    """Whether the mark is decimal in the cells that can be read either way, and if that is sure."""
    if reading in ("thousands", "decimals"):
        return reading == "decimals", True
    own = {is_decimal for each, is_decimal in roles if each == mark}
    if len(own) == 1:
        return own.pop(), True
    opposite = {not is_decimal for each, is_decimal in roles if each != mark}
    expected = min(opposite) if len(opposite) == 1 else usual
    if reading == "given":
        return expected, True
    sure = not own and (reading != "assumed" or len(opposite) == 1)
    sizes = np.abs(others[np.isfinite(others) & (others != 0)])
    if not len(sizes):
        return expected, sure
    distance = {False: _distance(thousands, sizes), True: _distance(thousands / 1000, sizes)}
    if distance[expected] > FAR and distance[not expected] < distance[expected]:
        overruled = distance[not expected] < NEAR and len(sizes) >= 3 and reading != "firm"
        return expected != overruled, False
    return expected, sure


def _distance(numbers: np.ndarray, sizes: np.ndarray) -> float:
    """The median of the powers of ten by which these numbers lie outside the range of `sizes`."""
    logs = np.log10(np.abs(numbers))
    return float(np.median(np.abs(logs - logs.clip(*np.log10([sizes.min(), sizes.max()])))))
