"""A file's cells, whatever its format, before anyone says which are numbers. And the limits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from svmea_core.data.names import counted
from svmea_core.data.table import ReadOptions, written
from svmea_core.errors import InputError

MOST_BYTES = 200 * 2**20
MOST_ROWS = 1_000_000
MOST_COLUMNS = 20_000
SPARE_ROWS = 50_000  # for titles and empty rows: a full Excel sheet has 1,048,576


@dataclass(frozen=True, eq=False)
class Texts:
    """A column that holds each distinct text once, so that each is parsed once."""

    codes: np.ndarray  # (rows,) positions in `texts`
    texts: list[str]  # tidy; "" is an empty cell
    labels: bool = False  # the file says that these are categories, even if they are digits
    numbers: frozenset[str] = frozenset()  # the texts that a workbook holds as numbers

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray) -> Texts:
        codes, used = pd.factorize(self.codes[rows])
        return replace(self, codes=codes, texts=[self.texts[code] for code in used])


type Cells = np.ndarray | Texts


@dataclass(frozen=True, eq=False)
class Grid:
    format: str
    header: list[str]  # "" for a column without a name
    columns: list[Cells]
    options: ReadOptions  # with what was found out filled in
    notices: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    laid_out: bool = False  # by a person, who may have added totals and empty rows
    decimal_shown: bool = False  # the file shows its decimal mark, or the user gave it
    gaps: frozenset[str] = frozenset()  # markers such as NA, in columns that arrived as numbers


class Span(NamedTuple):
    """The first and last row and column of a merged cell."""

    top: int
    left: int
    bottom: int
    right: int


def as_texts(values: object, labels: bool = False, exactly: bool = False) -> Texts:
    """Any array of values as text, which is tidied unless it is wanted `exactly`."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = [v if exactly and isinstance(v, str) else as_text(v) for v in distinct.tolist()]
    return Texts(codes, texts, labels)


def as_text(value: object) -> str:
    """Dates and times come out in ISO order, such as 2020-01-31 01:09:00."""
    if isinstance(value, str):
        return tidy(value)
    if pd.isna(value) is True:
        return ""
    return written(value) if isinstance(value, float) else tidy(str(value))


def tidy(text: str) -> str:
    """The text without stray or invisible spaces, and with one spelling of each accent."""
    if text[:2] == '="' and text.find('"', 2) == len(text) - 1:  # how exports shield it from Excel
        text = text[2:-1]
    if not text.isascii():
        text = re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def tidied(texts: list[str]) -> list[str]:
    """Many texts are nearly always tidy already, which one look at them all can show."""
    line = "|" + "|".join(texts) + "|"
    plain = line.isascii() and line.isprintable()
    if plain and not any(fault in line for fault in ("  ", "| ", " |", '="')):
        return texts
    return list(map(tidy, texts))


def cell_text(column: Cells, row: int) -> str:
    return column.texts[column.codes[row]] if isinstance(column, Texts) else as_text(column[row])


def unique_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """A name of its own for every column, and the names that were repeated."""
    names = [given or f"column_{position}" for position, given in enumerate(header, start=1)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    taken, seen = set(names), set()
    for position, name in enumerate(names):
        while name in seen and names[position] in taken:
            names[position] += f"_{position + 1}"
        seen.add(name)
        taken.add(names[position])
    return names, repeated


def check_bytes(size: int, verb: str = "is") -> None:
    if size > MOST_BYTES:
        raise InputError(f"The file {verb} over {MOST_BYTES >> 20} MB. Save fewer rows or columns.")


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    for count, noun, most, spare in [
        (rows, "row", MOST_ROWS, spare_rows),
        (columns, "column", MOST_COLUMNS, 0),
    ]:
        if count > most + spare:
            raise InputError(f"The table has {counted(count, noun)}. Cut it to at most {most:,}.")
    check_bytes(2 * rows * columns, "unpacks to")  # the least that it would take as text
