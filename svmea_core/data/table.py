"""A table as it was read: every row and column, before anyone says what they are for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from svmea_core.data.names import match_names
from svmea_core.memo import Memo

DecimalMark = Literal[".", ","]
type Column = np.ndarray | pd.Categorical


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves it to the reader to find out.

    Parameters
    ----------
    encoding, separator, decimal, sheet : str, optional
        A space as the separator stands for any run of spaces.
    title_rows, header_rows : int, optional
        The rows to skip at the top, and those of the header; 0 if there is none.
    pad_rows : bool
        A row with too few cells lacks its last ones.
    keep_totals : bool
        Totals, footnotes and repeated headers stay as rows.
    keep_empty_rows : bool
        For new patients: every row stays, whatever it looks like.
    as_typed : tuple of str
        Columns to keep as text, with no cell changed.
    as_typed_except : tuple of str, optional
        The same for all columns but these.
    answers : tuple of (str, str)
        A column, and how to read its doubtful cells.
    """

    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
    title_rows: int | None = None
    header_rows: int | None = None
    pad_rows: bool = False
    keep_totals: bool = False
    keep_empty_rows: bool = False
    as_typed: tuple[str, ...] = ()
    as_typed_except: tuple[str, ...] | None = None
    answers: tuple[tuple[str, str], ...] = ()

    def for_new_patients(
        self, tests: Iterable[str], learnt: ReadOptions | None = None
    ) -> ReadOptions:
        """These options, changed so that every row stays and only the `tests` are interpreted.

        `learnt` are the options of the table that the model learnt from, whose answers carry over.
        """
        answers = dict(learnt.answers if learnt else ()) | dict(self.answers)
        return replace(
            self, keep_empty_rows=True, as_typed_except=tuple(tests), answers=tuple(answers.items())
        )

    def untouched(self, names: Sequence[str]) -> set[str]:
        """Which of a file's columns are kept as typed."""
        if self.as_typed_except is None:
            return set(self.as_typed)
        return {*self.as_typed, *set(names).difference(match_names(names, self.as_typed_except))}

    def answers_for(self, names: Sequence[str]) -> dict[str, str]:
        """The answer for each of a file's columns that has one."""
        given = dict(self.answers)
        matched = match_names(names, given) if given else {}
        typed = {name: given[key] for key, name in match_names(given, names).items()}
        return {name: given[key] for name, key in matched.items()} | typed


@dataclass(frozen=True)
class Question:
    """A column that can be read in two ways, which `ReadOptions.answers` chooses between."""

    column: str
    text: str
    answers: tuple[tuple[str, str], ...]  # each with its wording; the first was assumed


@dataclass(frozen=True, eq=False)
class Table(Memo):
    """Column names are unique; a column is float64 (never infinite) or a category of strings."""

    name: str
    frame: pd.DataFrame
    notices: tuple[str, ...] = ()  # every change that reading made
    options: ReadOptions = field(default_factory=ReadOptions)  # what was given or assumed
    format: str = "text"
    sheets: tuple[str, ...] = ()  # of the workbook that it came from
    units: dict[str, str] = field(default_factory=dict)  # taken out of a column's cells
    # These two serve while the file is at hand, and are not saved with a study.
    questions: tuple[Question, ...] = field(default=(), kw_only=True)
    as_written: dict[str, pd.Categorical] = field(default_factory=dict, kw_only=True)  # if changed

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The columns as bare arrays, since making 10,000 Series is slow."""
        numeric = self.frame.select_dtypes("number")
        numbers = dict(zip(numeric.columns.tolist(), numeric.to_numpy(float).T, strict=True))
        return {
            name: numbers[name] if name in numbers else self.frame[name].array
            for name in self.frame.columns.tolist()
        }

    def take(self, rows: slice | np.ndarray) -> Table:
        """Some rows, knowing nothing of the text in the others."""
        frame = self.frame.iloc[rows].reset_index(drop=True)
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.remove_unused_categories()
        as_written = {name: texts[rows] for name, texts in self.as_written.items()}
        return replace(self, frame=frame, as_written=as_written)


def holds_numbers(column: Column | pd.Series) -> bool:
    return not isinstance(column.dtype, pd.CategoricalDtype)


def as_numbers(column: Column) -> np.ndarray:
    """The numbers, or the labels' positions; NaN where missing."""
    if isinstance(column, np.ndarray):
        return column
    return np.where(column.codes < 0, np.nan, column.codes.astype(float))


def as_categories(column: Column | pd.Series) -> pd.Categorical:
    """Any column as labels. Numbers keep their order."""
    if not holds_numbers(column):
        return column.array if isinstance(column, pd.Series) else column
    codes, numbers = pd.factorize(np.asarray(column), sort=True)
    return categorical(codes, [written(number) for number in numbers.tolist()])


def without_codes(column: Column, codes: tuple[float, ...]) -> Column:
    """The column with its codes for "missing" blanked."""
    if not codes:
        return column
    if isinstance(column, np.ndarray):
        return np.where(np.isin(column, codes), np.nan, column)
    return column.remove_categories(column.categories.intersection(list(map(written, codes))))


def categorical(codes: np.ndarray, labels: list[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(labels, dtype="str"), validate=False)


def written(number: float) -> str:
    """A number as it is typed: 1, not 1.0."""
    return repr(float(number) + 0.0).removesuffix(".0")
