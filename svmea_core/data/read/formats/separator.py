"""How a text file is cut into lines and cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from svmea_core.data.read.cells import is_number
from svmea_core.data.read.dialect import SEPARATORS
from svmea_core.data.read.grid import tidy
from svmea_core.data.read.layout.header import SAMPLE_ROWS

SAMPLE_CHARACTERS = 200_000
_LONGEST_CELL = 200  # with the wrong separator, a cell is a whole line
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ANY_SEPARATOR = re.compile(r"[\t;|,]")


def lines_of(text: str) -> Iterable[str]:
    return (line[0] for line in _LINE.finditer(text))


def first_lines(text: str) -> list[str]:
    """The first few whole lines: fewer when they are long, but at least twelve."""
    lines: list[str] = []
    size = 0
    for line in islice(lines_of(text), SAMPLE_ROWS):
        lines.append(line)
        size += len(line)
        if size > SAMPLE_CHARACTERS and len(lines) >= 12:
            break
    return lines


def split(lines: Iterable[str], separator: str) -> Any:
    """A csv reader of these lines."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def guess_separator(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip()]
    if lines and "," not in lines[0] and all(is_number(tidy(line)) for line in lines[1:]):
        return ";"  # one column, perhaps with decimal commas
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else ","


def _fit(lines: list[str], separator: str) -> float:
    """How evenly this separator cuts the lines, into cells that hold no other separator."""
    if not any(separator in line for line in lines):
        return 0.0
    try:
        rows = list(split(lines, separator))
    except csv.Error:  # a cell as long as a whole line of a wide table
        return 0.0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    count = max(widths.values())
    cells = [cell.strip()[:_LONGEST_CELL] for row in rows[-40:] for cell in row[:20]]
    clean = sum(not _ANY_SEPARATOR.search(cell) or is_number(cell) for cell in cells) / len(cells)
    if separator == " ":  # spaces also part words, and a number from its unit
        plain = any(map(is_number, cells)) and not is_number(tidy(lines[-1]))
        return (count / len(rows) + clean) * 0.9 if plain and count > 0.6 * len(rows) else 0.0
    return count / len(rows) + clean * min(1, 2 * widths.total() / len(rows))
