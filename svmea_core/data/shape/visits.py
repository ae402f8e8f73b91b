"""Several rows of one patient: their order, the window of days, and the first or last result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svmea_core.data.names import find_name, names_diagnosis, words_of
from svmea_core.data.shape.dates import clock_columns, date_columns, days, time_of_day
from svmea_core.data.shape.sheet import Sheet
from svmea_core.data.shape.steps import ShapeOptions, Visits
from svmea_core.data.shape.wording import window
from svmea_core.data.table import Column, Table, as_numbers
from svmea_core.errors import InputError
from svmea_core.memo import memoised

UNDATED = 1e15  # a rank after every date, to which a row's number is added
FEW_VALUES = 50  # a column with more is no diagnosis

BIRTH_NAME = re.compile(r"\b(dob|born)\b|birth|brth|geb(urt|oorte)|nacim|naiss|nasc")
VISIT_NAME = re.compile(r"visit|besuch|\b(event|time ?point|wave|day|week|month|tag|d[ií]a|jour)\b")
_PERSON_NAME = re.compile(r"\b(sexo?|sexe|gender|geschlecht|dob|date of birth)\b")
_TAKEN_NAME = re.compile(r"collect|sampl|draw|taken|specimen|abnahme|entnahme|pr[eé]l[eè]v|toma")
_INDEX_NAME = re.compile(r"admi|index|aufnahme|ingreso|enrol|inclusion|baseline|present|arriv")


@dataclass(frozen=True, eq=False)
class Timeline:
    patients: np.ndarray  # each row's patient, numbered in the order of the ids
    when: np.ndarray  # its date or place among the visits; NaN if it has none
    inside: np.ndarray  # bool: it lies within the window
    dated: bool

    def ranks(self, last: bool) -> np.ndarray:
        """The row to prefer has the lowest. One without a date is used only if no other is."""
        sign = -1 if last else 1
        ranks, undated = sign * self.when, np.flatnonzero(np.isnan(self.when))
        ranks[undated] = UNDATED + sign * undated
        ranks[~self.inside] += 2 * UNDATED
        return ranks


@dataclass(frozen=True, eq=False)
class Chosen:
    values: np.ndarray  # for each key; NaN if it has none
    changes: int  # the keys with different values
    ties: int  # those with different values of the lowest rank


def find_visits(sheet: Sheet, options: ShapeOptions, long: bool, events: bool) -> Visits | None:
    """The first results if the rows are dated or are REDCap's `events`. Otherwise all rows stay."""
    table, asked = sheet.table, options.visits or options.within is not None
    ids = _patients(sheet)
    repeats = ids is not None and ids.max() + 1 < (ids >= 0).sum()
    if options.visits and not (repeats or long):
        raise InputError(
            "No patient was found to have several rows, so there are no visits to choose from. "
            "If some have, name the column that holds the patient id.",
            option="--patient-id",
        )
    if not (repeats or long or asked):
        return None
    date: str | None = None
    if given := options.columns.get("date"):
        date = find_name(given, table.columns, "column")
    elif given is None and (options.within is not None or not events):
        date = visit_date(sheet, long or not repeats)
    dated = date in date_columns(table)
    if not (dated or long or asked or events or date):
        return None
    if not (long or asked or given or events or options.patient_id) and _differ_in_person(sheet):
        return None
    if not date and not events and given is None:
        date = _visit_number(table, ids)
    if options.within is not None and not dated:
        raise InputError(
            "A window of days needs each row's date, and no such column was found. Name it.",
            option="--column date=COL",
        )
    which = options.visits or ("first" if dated or events or given else "all")
    time = _time_beside(table, date) if date and dated else None
    return Visits(which, date, dated, time, options.within)


def visit_date(sheet: Sheet, may_be_constant: bool) -> str | None:
    """The date that differs between a patient's rows: the sample's, or else the earliest."""
    names = [n for n in date_columns(sheet.table) if not BIRTH_NAME.search(words_of(n))]
    ids = _patients(sheet)
    if may_be_constant and len(names) == 1:
        return names[0]
    varying = [n for n in names if ids is not None and changes_within(ids, sheet.columns[n]).any()]
    if not varying and may_be_constant:
        varying = [name for name in names if not _INDEX_NAME.search(words_of(name))] or names
    return earliest(sheet, [n for n in varying if _TAKEN_NAME.search(words_of(n))] or varying)


def index_date(sheet: Sheet, but: str | None) -> str | None:
    """The date named like an admission."""
    names = [name for name in date_columns(sheet.table) if name != but]
    return earliest(sheet, [name for name in names if _INDEX_NAME.search(words_of(name))])


def earliest(sheet: Sheet, names: list[str]) -> str | None:
    """Of the best filled of these dates, the one that comes first."""
    filled = {name: pd.notna(sheet.columns[name]).sum() for name in names}
    names = [name for name in names if filled[name] >= 0.9 * max(filled.values())]
    if len(names) < 2:
        return next(iter(names), None)
    sample = sheet.table.take(slice(None, None, 1 + len(sheet) // 2000))
    dates = {name: pd.Series(days(sample, name, sheet.day_first)) for name in names}
    # Of a date and the same date with its time, the second orders more.
    return min(
        names,
        key=lambda n: (
            np.floor(dates[n]).mean().round(1),
            not (dates[n] % 1).any(),
            dates[n].mean(),
        ),
    )


def changes_within(groups: np.ndarray, column: Column) -> np.ndarray:
    """For each group, whether its rows hold different values. A gap differs from nothing."""
    return _extremes(groups, as_numbers(column), groups.max() + 1)[1]


def timeline(sheet: Sheet, visits: Visits, index: np.ndarray | None) -> Timeline:
    """`index` is each row's index date, if the window has one. Adds the window to the flow."""
    table, patients = sheet.table, _patients(sheet)
    patients = np.arange(len(sheet)) if patients is None else patients
    if sheet.keeps_everyone:  # new patients come back in the order of their file
        patients = np.where(patients < 0, -1, pd.factorize(patients)[0])
    dated = visits.date in date_columns(table)
    when = np.full(len(sheet), np.nan)
    if visits.date and dated:
        when = days(table, visits.date, sheet.day_first)
        when = when + time_of_day(table.columns[visits.time]) if visits.time else when
    elif visits.date:
        when = _places(table.columns[visits.date], patients)
    inside = np.ones(len(sheet), bool)
    if visits.within is not None:
        start = when if index is None else index
        start = pd.Series(start).groupby(patients).transform("min").to_numpy()
        start = start if index is None else np.where(np.isnan(index), start, index)
        inside = np.abs(np.floor(when) - np.floor(start)) <= visits.within
        if not inside.any() and not sheet.keeps_everyone:
            raise InputError(f"No row lies {window(visits)}. Allow more days, or check the dates.")
        sheet.count(f"Results {window(visits)}", inside)
    return Timeline(patients, when, inside, dated)


def choose(keys: np.ndarray, ranks: np.ndarray, values: np.ndarray, size: int) -> Chosen:
    """For each of `size` keys, its value of the lowest rank.

    Of tied values the lower is taken, so that the order of the file's rows changes nothing.
    """
    lowest, changes = _extremes(keys, values, size)
    if not changes.any():
        return Chosen(lowest, 0, 0)
    ranks, best = np.where(np.isnan(values), np.inf, ranks), np.full(size, np.inf)
    np.minimum.at(best, keys, ranks)
    rows = np.flatnonzero(ranks == best[keys])
    lowest, ties = _extremes(keys[rows], values[rows], size)
    return Chosen(lowest, int(changes.sum()), int(ties.sum()))


def collapse(
    sheet: Sheet, columns: Mapping[str, Column], keys: np.ndarray, ranks: np.ndarray
) -> tuple[dict[str, Column], int]:
    """The columns with one row for each key, and the number of ties.

    Notes how many keys' rows disagree in each column that could be the diagnosis.
    """
    collapsed, ties, size = {}, 0, keys.max() + 1
    for name, column in columns.items():
        if name == sheet.patient_id:
            rows = np.empty(size, np.intp)
            rows[keys] = np.arange(len(keys))
            collapsed[name] = column[rows]
            continue
        chosen = choose(keys, ranks, as_numbers(column), size)
        collapsed[name], ties = like(column, chosen.values), ties + chosen.ties
        if chosen.changes and len(pd.unique(chosen.values)) <= FEW_VALUES:
            sheet.changing[name] = chosen.changes
    return collapsed, ties


def like(column: Column, numbers: np.ndarray) -> Column:
    """The reverse of `as_numbers`."""
    if isinstance(column, np.ndarray):
        return numbers
    codes = np.nan_to_num(numbers, nan=-1).astype(np.intp)
    return pd.Categorical.from_codes(codes, dtype=column.dtype, validate=False)


def choose_visits(sheet: Sheet, visits: Visits, line: Timeline) -> None:
    """The step for a table that has its tests in columns."""
    if visits.which == "all" or sheet.patient_id is None:
        return leave_window(sheet, visits, line.inside)
    columns = sheet.without_codes(sheet.columns)
    if not line.inside.all():  # an outcome is often written in the last row alone
        columns |= {
            name: like(column, np.where(line.inside, as_numbers(column), np.nan))
            for name, column in columns.items()
            if name != sheet.patient_id and not names_diagnosis(name)
        }
    chosen, ties = collapse(sheet, columns, line.patients, line.ranks(visits.which == "last"))
    sheet.put(chosen)
    finish(sheet, visits, np.bincount(line.patients, line.inside) > 0, ties)


def finish(sheet: Sheet, visits: Visits, inside: np.ndarray, ties: int) -> None:
    """What follows the choice of results, for a long table and a wide one alike."""
    leave_window(sheet, visits, inside)
    if visits.which != "all":
        sheet.count(f"One row a patient, with the {visits.which} result of each test")
    else:
        sheet.count("With the tests in columns")
    if visits.which != "all" and visits.date and not visits.dated:  # the last visit's number leaks
        sheet.put({name: each for name, each in sheet.columns.items() if name != visits.date})
    sheet.ties = ties


def leave_window(sheet: Sheet, visits: Visits, inside: np.ndarray) -> None:
    if not sheet.keeps_everyone:
        sheet.keep(inside)
    elif not inside.all():
        sheet.outside[f"no result {window(visits)}"] = ~inside


def _patients(sheet: Sheet) -> np.ndarray | None:
    if sheet.patient_id is None:
        return None
    return _patient_numbers(sheet.table, sheet.patient_id)


@memoised
def _patient_numbers(table: Table, name: str) -> np.ndarray:
    ids = table.columns[name]
    return pd.factorize(ids, sort=True)[0] if isinstance(ids, np.ndarray) else ids.codes.astype(int)


def _extremes(keys: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each key's lowest value, and whether it has a higher one. Ten times as quick as groupby."""
    lowest, highest = np.full((2, size + 1), np.nan)  # the key -1 is nobody's
    np.fmin.at(lowest, keys, values)
    np.fmax.at(highest, keys, values)
    return lowest[:-1], (lowest < highest)[:-1]


def _differ_in_person(sheet: Sheet) -> bool:
    """Whether rows that share the id differ in sex or birth, as a family's or a site's do."""
    ids, names = _patients(sheet), (n for n in sheet.columns if _PERSON_NAME.search(words_of(n)))
    return ids is not None and any(
        changes_within(ids, sheet.columns[n]).mean() > 0.2 for n in names
    )


def _places(column: Column, patients: np.ndarray) -> np.ndarray:
    """Numbers as they are. Names such as "Baseline" and "Month 3" as patients' rows have them."""
    if isinstance(column, np.ndarray):
        return column
    seen = pd.DataFrame({"patient": patients, "visit": column.codes}).drop_duplicates()
    places = seen.groupby("patient").cumcount().groupby(seen["visit"]).mean().rank(method="first")
    return places.drop(-1, errors="ignore").reindex(column.codes).to_numpy()


def _visit_number(table: Table, ids: np.ndarray | None) -> str | None:
    """A column that counts or names the visits. Numbers are surer of their order."""
    names = [name for name in table.columns if VISIT_NAME.search(words_of(name))]
    names = [n for n in names if ids is not None and changes_within(ids, table.columns[n]).any()]
    return min(names, key=lambda n: isinstance(table.columns[n], pd.Categorical), default=None)


def _time_beside(table: Table, date: str) -> str | None:
    names = list(table.columns)
    after = names[names.index(date) + 1 :][:1]
    return next((name for name in clock_columns(table) if name in after), None)
