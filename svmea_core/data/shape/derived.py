"""Attributes worked out from other columns: the two halves of 120/80, and an age."""

import re

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, find_name, listed, without_unit, words_of
from svmea_core.data.read.cells import is_no_result
from svmea_core.data.shape.dates import date_columns, days
from svmea_core.data.shape.sheet import Sheet, unused_name
from svmea_core.data.shape.steps import Age, ShapeOptions, Visits
from svmea_core.data.shape.visits import BIRTH_NAME, earliest, index_date
from svmea_core.data.table import Column, Table, as_categories
from svmea_core.errors import InputError

OLDEST = 120

_PRESSURE = r"^(\d{2,3}(?:\.\d)?) ?[/\\] ?(\d{2,3}(?:\.\d)?)(?: ?(?i:mm ?hg))?$"
_AGE_NAME = re.compile(r"\b(age|âge|edad|idade|alter|età|leeftijd)\b")
_LATER_NAME = re.compile(r"death|died|discharge|follow|last|outcome|\bend\b|entlass|tod|deces")


def find_pressures(table: Table) -> tuple[str, ...]:
    """Columns of values such as 120/80. An acuity of 20/40 or a date such as 12/24 is none."""
    found = []
    for name, column in table.columns.items():
        if (
            isinstance(column, np.ndarray)
            or not column.categories[:20].str.contains("[/\\\\]").any()
        ):
            continue
        high, low = _halves(column)
        results = ~column.isin(list(filter(is_no_result, column.categories[:5000]))) & pd.notna(
            column
        )
        if results.any() and ((high > low) & (high >= 50))[results].mean() >= 0.9:
            found.append(name)
    return tuple(found)


def halves_of(name: str) -> tuple[str, str]:
    return f"{without_unit(name)} systolic", f"{without_unit(name)} diastolic"


def split_pressure(sheet: Sheet, name: str) -> None:
    columns: dict[str, Column] = {}
    halves = [unused_name(half, sheet.columns, name) for half in halves_of(name)]
    for other, column in sheet.columns.items():
        columns |= zip(halves, _halves(column), strict=True) if other == name else {other: column}
    labels = as_categories(sheet.columns[name])
    unread = labels[np.isnan(columns[halves[0]]) & pd.notna(labels)]
    sheet.put(columns, dict.fromkeys(halves, "mmHg"))
    sheet.bundles |= dict.fromkeys(halves, name)
    if len(unread):
        examples = listed(sorted(unread.unique()), 3)
        sheet.say(f"“{name}”: {counted(len(unread), 'cell')} of text read as missing ({examples}).")


def find_age(sheet: Sheet, options: ShapeOptions, visits: Visits | None) -> Age | None:
    """At the visit, else at the admission. A later date would give the outcome away."""
    dates, given = date_columns(sheet.table), options.columns.get("birth")
    births = [name for name in dates if BIRTH_NAME.search(words_of(name))]
    if given is not None:
        births = [find_name(given, dates, "column of dates")] if given else []
    elif any(_AGE_NAME.search(words_of(name)) for name in sheet.columns):
        return None
    if not births:
        return None
    named = visits.date if visits else options.columns.get("date")
    others = [n for n in dates if n != births[0] and not _LATER_NAME.search(words_of(n))]
    if named and not visits:
        named = find_name(named, dates, "column of dates")
    date = named if named in dates else index_date(sheet, births[0]) or earliest(sheet, others)
    if given and not date:
        raise InputError(f"An age needs a visit's date beside “{births[0]}”, and none was found.")
    return Age(births[0], date, unused_name("Age", sheet.columns, "years")) if date else None


def add_age(sheet: Sheet, age: Age) -> None:
    """In completed years, in place of the date of birth."""
    born, seen = (
        pd.to_datetime(np.floor(days(sheet.table, name, sheet.day_first)), unit="D")
        for name in (age.birth, age.date)
    )
    early = 100 * seen.month + seen.day < 100 * born.month + born.day
    years = (seen.year - born.year - early).to_numpy(float)
    labels = as_categories(sheet.columns[age.birth]).categories
    if not labels.str.contains(r"\d{4}").any():  # 01/02/45 is read as 2045
        years = np.where(years < 0, years + 100, years)
    if wrong := int(((years < 0) | (years > OLDEST)).sum()):
        sheet.say(
            f"“{age.name}”: {counted(wrong, 'age')} below 0 or above {OLDEST} read as missing."
        )
    years = np.where((years < 0) | (years > OLDEST), np.nan, years)
    pairs = ((age.name, years) if n == age.birth else (n, c) for n, c in sheet.columns.items())
    sheet.put(dict(pairs), {age.name: "years"})


def _halves(column: Column) -> tuple[np.ndarray, np.ndarray]:
    labels = as_categories(column)
    parts = labels.categories.str.strip().str.extract(_PRESSURE).to_numpy(float, na_value=np.nan)
    high, low = np.vstack([parts, [np.nan, np.nan]])[labels.codes].T
    return high, low
