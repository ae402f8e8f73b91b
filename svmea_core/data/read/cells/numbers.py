"""Numbers as laboratories write them: with a bound, a flag, a unit and either decimal mark."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from svmea_core.data.names import is_unit, names_identifier, unit_key
from svmea_core.data.read.cells.marks import EITHER_WAY, MARKS, Reading, fits, read_digits
from svmea_core.data.read.grid import tidy
from svmea_core.data.table import DecimalMark

CURRENCY = r"[A-Z]{0,2}[$€£¥₹]"
_PARTS = re.compile(
    rf"(?P<bound>[<>≤≥]=? ?)?(?:(?P<before>{CURRENCY}) ?)?"
    r"(?P<digits>[+-]?[.,]?[0-9](?:[0-9.,'’]| (?=[0-9]{3}))*(?:[eE][+-]?[0-9]+)?)"
    r" ?(?P<after>.*)"
)
# What a laboratory adds to a result outside its reference range. A bare L may also be litres.
_FLAG = re.compile(
    r"^[↑↓] ?| ?(?:[↑↓*!]+|[(\[](?:HH?|LL?|(?i:high|low))[)\]]|(?<=[\d ])(?:HH?|LL?))$"
)
_VOLUMES_AND_TIMES = {"ml", "dl", "min", "hour", "day", "week", "month", "year"}
_TO_ASCII = str.maketrans("−–－０１２３４５６７８９．，＜＞", "---0123456789.,<>")
_NUMBER_START = re.compile(rf"\n(?:[^\w\n]|\d|{CURRENCY})")
_PLAINLY_DECIMAL = re.compile(r"[0-9]+\.[0-9]{1,2}")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")


@dataclass(frozen=True, eq=False)
class Results:
    """Some texts read as laboratory results, such as "<0.6 mU/L"."""

    numbers: np.ndarray  # NaN where a text holds none
    bounds: np.ndarray  # bool: the number came after < or >
    flagged: np.ndarray  # bool: the number came with a mark such as H or *
    units: list[str]
    doubtful: str  # a text such as "1,234", if what its mark means is in doubt


def is_number(text: str) -> bool:
    """Whether this is a number with either decimal mark, perhaps with a bound or a unit."""
    digits = _parts(_FLAG.sub("", text))[1]
    return any(fits(digits, mark) for mark in MARKS)


def holds_no_number(texts: Sequence[str]) -> bool:
    """A quick test that is sure of most columns of labels and of ids such as P0001."""
    lines = "\n" + "\n".join(texts)
    return not _NUMBER_START.search(lines) or not re.search(r"\d", lines)


def holds_codes(name: str, texts: Iterable[str]) -> bool:
    """Whether these are ids that would be spoilt as numbers: 007, or too long for a float."""
    spoilt = next(filter(_CODE.fullmatch, texts), "")
    return len(spoilt) > 15 or bool(spoilt and names_identifier(name))


def shown_decimal(cells: Iterable[str]) -> DecimalMark | None:
    """The mark that more cells can only be read with; "1,234" alone is evidence for neither."""
    marked = [cell for cell in set(cells) if "," in cell or "." in cell]
    if "," not in "".join(marked) and any(map(_PLAINLY_DECIMAL.fullmatch, marked)):
        return "."
    marked = [_parts(tidy(cell))[1] for cell in marked]
    point, comma = (sum(fits(cell, mark) for cell in marked) for mark in MARKS)
    return None if point == comma else "," if comma > point else "."


def reads_either_way(texts: Iterable[str]) -> bool:
    """Whether some of these plain numbers have a mark, and each could part thousands."""
    marked = (text for text in texts if len(text) > 1 and ("." in text or "," in text))
    first = next(marked, "")
    return bool(EITHER_WAY.fullmatch(first)) and all(map(EITHER_WAY.fullmatch, marked))


def parse_results(
    texts: Sequence[str],
    decimal: DecimalMark,
    reading: Reading = "assumed",
    numbers: frozenset[str] = frozenset(),
) -> Results:
    """One column's tidy texts. Those among `numbers` are certain to have this decimal mark."""
    plain = _without_flags(texts)
    parts = [_parts(text) for text in plain]
    certain = [text in numbers for text in texts]
    values, doubtful = read_digits([part[1] for part in parts], decimal, reading, certain)
    known = ~np.isnan(values)
    return Results(
        values,
        np.array([part[0] for part in parts], dtype=bool) & known,
        np.array([a != b for a, b in zip(plain, texts, strict=True)], dtype=bool) & known,
        [part[2] for part in parts],
        "" if doubtful is None else texts[doubtful],
    )


def _without_flags(texts: Sequence[str]) -> Sequence[str]:
    """L stays a unit if every number has it, and L or H beside another volume or time."""
    plain = [
        text if text[-1:].isdigit() and text.isascii() else _FLAG.sub("", text) for text in texts
    ]
    if plain == list(texts):
        return texts
    units = {unit_key(unit) for _, digits, unit in map(_parts, texts) if digits}
    return texts if units == {"l"} or units & _VOLUMES_AND_TIMES else plain


def _parts(text: str) -> tuple[bool, str, str]:
    """Whether there is a bound, then the digits and the unit. Other text has no digits."""
    found = _PARTS.fullmatch(
        (text if text.isascii() else text.translate(_TO_ASCII)).removeprefix("'")
    )
    if found is None:
        return False, "", ""
    bound, before, digits, after = found.groups()
    if after and not (re.fullmatch(CURRENCY, after) or _is_cell_unit(after)):
        return False, "", ""
    return bool(bound), digits, before or after


def _is_cell_unit(text: str) -> bool:
    """Not the rest of "120/80", "1/2/2020" or "10-20 mg/dL"."""
    return is_unit(text) and not re.match(r"[-+:(]|/?\d|to\b", text)
