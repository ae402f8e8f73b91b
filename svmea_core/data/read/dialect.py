"""How a text file is written: its encoding and the separator between its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from charset_normalizer import from_bytes

from svmea_core.data.read.cells import is_number, tidy
from svmea_core.data.read.layout import SAMPLE_ROWS
from svmea_core.data.table import Table
from svmea_core.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
SAMPLE_CHARACTERS = 200_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ANY_SEPARATOR = re.compile(r"[\t;|,]")


def decode(raw: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(raw, cp_isolation=encodings, threshold=float("inf"))
    # The library's own ranking finds "â‚¬" likelier than "€" in a short price list.
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if match is None and encoding:
        raise InputError(f"The file cannot be read in the encoding “{encoding}”. Name another.")
    if match is None or "\0" in str(match):
        raise InputError(
            "The file is not readable as text and is in no format that svmea knows. Save the "
            "table as an Excel workbook or as CSV in UTF-8, or name its encoding."
        )
    return str(match).lstrip("\ufeff").rstrip("\x1a"), match.encoding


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
    best = max(SEPARATORS, key=lambda separator: _fit(lines, separator))
    return best if _fit(lines, best) else ","


def describe_dialect(table: Table) -> str:
    """How a file was read, as a sentence."""
    options = table.options
    if options.separator is None:
        sheet = f", sheet “{options.sheet}”" if options.sheet else ""
        return f"Read as {table.format}{sheet}."
    separator = SEPARATORS.get(options.separator, f"“{options.separator}”")
    decimal = "commas" if options.decimal == "," else "points"
    encoding = (options.encoding or "").replace("_", "-").upper()
    return f"Read as {encoding} text with {separator} between cells and decimal {decimal}."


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
    cells = [cell.strip() for row in rows[-40:] for cell in row[:20]]
    clean = sum(not _ANY_SEPARATOR.search(cell) or is_number(cell) for cell in cells) / len(cells)
    if separator == " ":  # spaces also part words, and a number from its unit
        plain = any(map(is_number, cells)) and not is_number(tidy(lines[-1]))
        return (count / len(rows) + clean) * 0.9 if plain and count > 0.6 * len(rows) else 0.0
    return count / len(rows) + clean * min(1, 2 * widths.total() / len(rows))
