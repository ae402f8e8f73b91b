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


def day_first_in(*tables: Table) -> bool | None:
    """Whether the day comes before the month, or None if the dates can be read both ways."""
    return day_first_of(table.columns[name] for table in tables for name in date_columns(table))


def day_first_of(columns: Iterable[Column]) -> bool | None:
    texts = [
        column.categories.to_series()
        for column in columns
        if isinstance(column, pd.Categorical)
        and re.match(_DAY_AND_MONTH, "".join(column.categories[len(column.categories) // 2 :][:1]))
    ]
    if not texts:
        return True
    parts = pd.concat(texts).str[:8].drop_duplicates().str.extract(_DAY_AND_MONTH).dropna()
    days, months = ((parts[at].astype(int) > 12).any() for at in ("first", "second"))
    if days or months:
        return bool(days)
    return True if (parts["mark"] == ".").all() else None


@memoised
def days(table: Table, name: str, day_first: bool) -> np.ndarray:
    return days_of(table.columns[name], name, day_first)


def days_of(column: Column, name: str, day_first: bool) -> np.ndarray:
    """Each row's date, with the time of day as a fraction. NaN where it has none."""
    if isinstance(column, np.ndarray) and not (column > 1e7).any():
        return column - EXCEL_EPOCH
    labels = as_categories(column)
    texts = labels.categories.to_series(index=range(len(labels.categories)))
    moments = _moments(texts, day_first)
    unread = [text for text in texts[moments.isna()][:100] if not is_no_result(text)]
    if unread:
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


def _moments(texts: pd.Series, day_first: bool) -> pd.Series:
    """One format reads a million dates in a second. The few that it misses are read one by one."""
    moments = pd.Series(pd.NaT, texts.index, "datetime64[us, UTC]")
    for attempt in range(4):
        left = texts[moments.isna()]
        if left.empty:
            break
        example = left.iloc[len(left) // 2]
        swapped = day_first and not example[:4].isdigit()
        with warnings.catch_warnings(action="ignore"):  # about a day above 12 in second place
            format = guess_datetime_format(example, swapped) if attempt < 3 else None
        if format is None and (format := _two_digit_year(example, day_first, attempt)) is None:
            format, swapped = "mixed", day_first
            left = left[left.str.match(_DATE.pattern)]
        moments[left.index] = pd.to_datetime(
            left, format=format, dayfirst=swapped, errors="coerce", utc=True
        ).dt.as_unit("us")
    return moments


def _two_digit_year(example: str, day_first: bool, attempt: int) -> str | None:
    """pandas guesses no format for 31/01/20."""
    found = re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d( \d\d?:\d\d)?(:\d\d)?", example)
    if not found or attempt == 3:
        return None
    date = found[1].join(["%d", "%m", "%y"] if day_first else ["%m", "%d", "%y"])
    return date + (" %H:%M" if found[2] else "") + (":%S" if found[3] else "")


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
