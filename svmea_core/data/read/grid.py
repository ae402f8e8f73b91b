"""A file's cells, whatever its format, before anyone says which are numbers. And the limits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from svmea_core.data.names import counted
from svmea_core.data.read.cells import tidy
from svmea_core.data.table import DecimalMark, ReadOptions, written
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

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray) -> "Texts":
        codes, used = pd.factorize(self.codes[rows])
        return Texts(codes, [self.texts[code] for code in used], self.labels)


Cells: TypeAlias = np.ndarray | Texts


@dataclass(frozen=True, eq=False)
class Grid:
    format: str
    header: list[str]  # "" for a column without a name
    columns: list[Cells]
    options: ReadOptions  # with what was found out filled in
    notices: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    laid_out: bool = False  # by a person, who may have added totals and empty rows


def as_texts(values: object, decimal: DecimalMark = ".", labels: bool = False) -> Texts:
    """Any array of values as text."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return Texts(codes, [as_text(value, decimal) for value in distinct.tolist()], labels)


def as_text(value: object, decimal: DecimalMark = ".") -> str:
    if isinstance(value, str):
        return tidy(value)
    if pd.isna(value) is True:
        return ""
    return written(value).replace(".", decimal) if isinstance(value, float) else tidy(str(value))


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
