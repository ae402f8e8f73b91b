"""Dates as days since 1970, however a file writes them."""

import re
import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from svmea_core.data.names import listed, words_of
from svmea_core.data.read.cells import is_no_result
from svmea_core.data.table import Column, Table, as_categories
from svmea_core.errors import InputError
from svmea_core.memo import memoised

EXCEL_EPOCH = 25_569  # its number for 1 January 1970
SAMPLE = 30
MOST_FORMATS = 8  # in one column

_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?![\d.])|\d\d?([-/.])\d\d?\1(\d\d|\d{4})(?![\d.])"
    r"|\d\d?[-/. ]{0,2}[A-Za-z]{3,9}[-/., ]{0,2}\d{2,4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
    r"|(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?$"
)
_DAY_AND_MONTH = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.]\d\d"
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?", re.IGNORECASE)
_DATE_NAME = re.compile(r"date|datum|fecha|\b(data|dob|dt|birth|born)\b")


@memoised
def date_columns(table: Table) -> list[str]:
    return [name for name, column in table.columns.items() if _holds_dates(name, column)]


def clock_columns(table: Table) -> list[str]:
    """The columns that hold a time of day alone."""
    return [
        name
        for name, column in table.columns.items()
        if isinstance(column, pd.Categorical) and _mostly(_CLOCK, column)
    ]


def day_first_in(tables: Iterable[Table], assumed: bool | None) -> bool | None:
    """Whether the day comes before the month, or None if no date shows it and none is `assumed`."""
    parts = [_leading_numbers(t.columns[name]) for t in tables for name in date_columns(t)]
    if not (parts := [each for each in parts if len(each)]):
        return True if assumed is None else assumed
    if assumed is None and (shown := _shown_order(pd.concat(parts))):
        return shown[0]
    return True if assumed is None and all((p["mark"] == ".").all() for p in parts) else assumed


def reads_both_ways(tables: Iterable[Table]) -> bool:
    """Whether any column of dates leaves the order of day and month open."""
    parts = (_leading_numbers(t.columns[name]) for t in tables for name in date_columns(t))
    return any(len(each) and not _shown_order(each) for each in parts)


@memoised
def days(table: Table, name: str, day_first: bool) -> np.ndarray:
    return days_of(table.columns[name], name, day_first)


def days_of(column: Column, name: str, day_first: bool) -> np.ndarray:
    """Each row's date, with the time of day as a fraction. NaN where it has none.

    `day_first` counts only if no date in the column shows the order.
    """
    if isinstance(column, np.ndarray) and not (column > 1e7).any():
        return column - EXCEL_EPOCH
    if len(shown := _shown_order(_leading_numbers(column))) > 1:
        raise InputError(f"“{name}” has the day first in some dates and the month in others.")
    labels = as_categories(column)
    texts = pd.Series(labels.categories.array).str.strip()
    moments = _moments(texts, shown[0] if shown else day_first)
    if unread := [text for text in texts[moments.isna()][:100] if not is_no_result(text)]:
        raise InputError(
            f"“{name}” should hold dates but has {listed(unread, 3)}. Write each as the others "
            "are written, or leave its cell empty."
        )
    since = (moments - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)
    return np.append(since.to_numpy(float), np.nan)[labels.codes]


def time_of_day(column: Column) -> np.ndarray:
    """As a fraction of a day; 0 where there is none."""
    labels = as_categories(column)
    clock = pd.to_datetime("1970-01-01 " + labels.categories, format="mixed", errors="coerce")
    fraction = (clock - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return np.nan_to_num(np.append(fraction.to_numpy(float), np.nan))[labels.codes]


def _leading_numbers(column: Column) -> pd.DataFrame:
    """The first two numbers of the dates that end in their year, each pair once."""
    texts = pd.Index([], "str") if isinstance(column, np.ndarray) else column.categories
    starts = pd.Series(pd.Series(texts.array).str[:8].unique())
    return starts.str.extract(_DAY_AND_MONTH).dropna()


def _shown_order(numbers: pd.DataFrame) -> list[bool]:
    """True if some date has the day first, and False if some has it second."""
    return [at == "first" for at in ("first", "second") if (numbers[at].astype(int) > 12).any()]


def _moments(texts: pd.Series, day_first: bool) -> pd.Series:
    """One format reads a million dates in a tenth of a second. Odd ones are read one by one."""
    moments, left = pd.Series(pd.NaT, texts.index, "datetime64[us, UTC]"), texts
    for _ in range(MOST_FORMATS):
        if left.empty or not (format := _format_of(left.iloc[len(left) // 2], day_first)):
            break
        read = pd.to_datetime(left, format=format, errors="coerce", utc=True).dt.as_unit("us")
        moments, left = read if left is texts else moments.fillna(read), left[read.isna()]
    for at, text in left[left.str.match(_DATE.pattern)].items():
        swapped = day_first and not text[:4].isdigit()
        with warnings.catch_warnings(action="ignore"):  # that it is read by itself
            moments[at] = pd.to_datetime(text, dayfirst=swapped, errors="coerce", utc=True)
    return moments


def _format_of(example: str, day_first: bool) -> str | None:
    """pandas guesses none for a year of two digits, so it is shown four."""
    short = re.match(r"\d\d?([-/. ]?)(?:\d\d?|[A-Za-z]{3})\1(?=\d\d\b)", example)
    short = short if short and not example[:4].isdigit() else None
    example = f"{short[0]}20{example[short.end() :]}" if short else example
    with warnings.catch_warnings(action="ignore"):  # that the example has another order
        format = guess_datetime_format(example, day_first and not example[:4].isdigit())
    return format.replace("%Y", "%y") if format and short else format


def _holds_dates(name: str, column: Column) -> bool:
    if isinstance(column, pd.Categorical):
        return _mostly(_DATE, column)
    first = column[:1000]
    if not (first > 1000).any():
        return False
    first = first[~np.isnan(first)]
    if first.min() > 1e7:
        return all(_DATE.match(f"{number:.0f}") for number in first[:SAMPLE])
    return bool(first.max() < 60_000 and _DATE_NAME.search(words_of(name)))


def _mostly(pattern: re.Pattern[str], column: pd.Categorical) -> bool:
    labels = column.categories[:: 1 + len(column.categories) // SAMPLE].tolist()
    return 2 * sum(bool(pattern.match(label)) for label in labels) > len(labels)
