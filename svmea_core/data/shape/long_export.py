"""Recognising an export with one result a row, and which of its columns is which."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from svmea_core.data.guessing import guessed_roles
from svmea_core.data.names import find_name, is_unit, names_identifier, words_of
from svmea_core.data.patients import FEWEST_IDS, PATIENT_NAME, find_patient_id, is_shared
from svmea_core.data.read.cells import parse_results
from svmea_core.data.shape.dates import clock_columns, date_columns
from svmea_core.data.shape.sheet import Sheet, count_patients
from svmea_core.data.shape.steps import Part, Pivot, ShapeOptions
from svmea_core.data.shape.visits import VISIT_NAME, Timeline, changes_within
from svmea_core.data.table import Column, Table, as_categories, as_numbers
from svmea_core.errors import InputError

SAMPLE = 6000
MOST_COLUMNS = 80  # a wider table has its tests in columns
EXPLAINED = 0.5  # of the variance of the values' ranks, by the test
UNRELATED = 0.3
SEVERAL = 1.3  # tests for a patient, and patients for a test, on average

_TEST_NAME = re.compile(
    r"test|analy|param|component|assay|exam|untersuch|prueba|bestimmung|loinc|marker"
    r"|\b(item|itemid|variable|observation|measure|measurement|determinaci[oó]n|lab|label)\b"
)
_VALUE_NAME = re.compile(
    r"value|result|wert|valor|valeur|ergebnis|r[eé]sult|risult|orres|stres|\ba?val\b"
)
_UNIT_NAME = re.compile(r"\b(units?|uom|unidade?s?|unit[eéà]|eenheid)\b|einheit|valueuom|resu$")
_NO_UNIT = re.compile(r"[\d/]+|\w|[<>]? ?[\d.,]+ ?[^\d^*E/].*")  # 120/80, a flag, or 5.4 mmol/L
_COUNTER_NAME = re.compile(r"seq|\b(age|no|nr|row|index)\b|dy$")
_RESULT_NOTE_NAME = re.compile(
    r"flag|abnormal|range|\bref|limit|\b(low|high|status|comments?|interpretation)\b|nrind"
)


def find_long(
    table: Table, options: ShapeOptions, patient_id: str | None
) -> tuple[Pivot, str] | None:
    """The pivot, without its tests as yet, and the patient id. None if tests are in columns."""
    parts: tuple[Part, ...] = ("test", "value", "unit")
    given = {
        part: name and find_name(name, table.columns, "column")
        for part in parts
        if (name := options.columns.get(part)) is not None
    }
    if not given and not 3 <= len(table.columns) <= MOST_COLUMNS:
        return None
    sample = _sample(table)
    units = _unit_columns(sample)
    empty = {name for name, cells in table.columns.items() if pd.isna(cells).all()}
    if unusable := empty & {given.get("test"), given.get("value")}:
        raise InputError(f"“{min(unusable)}” is empty, so the tests cannot be put in columns.")
    others = {patient_id, *units, *empty, *date_columns(sample), *clock_columns(sample)}
    numbers = {name: _numbers(sample, name) for name in sample.columns if name not in others}
    tests = [given["test"]] if given.get("test") else _possible_tests(sample, list(numbers))
    values = [given["value"]] if given.get("value") else _possible_values(sample, numbers)
    for test, value in product(tests, values):
        signs = 0 if given or test == value else _signs(sample, test, value, numbers[value])
        if not (given or signs):
            continue
        names = [name for name in numbers if name not in (test, value)]
        if not (patient := patient_id or _patient(table, test, names)):
            continue
        pivot = Pivot(test, value, given.get("unit", _unit_beside(table, value, units)) or None)
        if len({patient, test, value, pivot.unit}) < 4:
            raise InputError("The patient, test, value and unit must be different columns.")
        if given or _is_long(_some_patients(table, patient), patient, pivot, names, signs):
            return pivot, patient
    if given:
        raise InputError(
            "To put the tests in columns, name the columns that hold the patient id, the test "
            "and the value.",
            option="--patient-id COL --column test=COL --column value=COL",
        )
    return None


def with_carried(sheet: Sheet, pivot: Pivot, line: Timeline, date: str | None) -> Pivot:
    """The pivot with the columns that describe a patient or a visit, not a single result."""
    rows = np.flatnonzero(line.patients % (1 + len(sheet) // (10 * SAMPLE)) == 0)
    patients, tests = line.patients[rows], pd.factorize(sheet.columns[pivot.test][rows])[0]
    day = pd.factorize(np.floor(line.when[rows]), use_na_sentinel=False)[0]
    visits = pd.factorize(patients * (day.max() + 1) + day)[0]
    visits = visits if visits.max() < 0.8 * len(rows) else patients

    def describes_patient(name: str, column: Column) -> bool:
        if name in (sheet.patient_id, date):
            return True
        if name in (pivot.test, pivot.value, pivot.unit):
            return False
        if len(pd.unique(column)) > 1 and not changes_within(tests, column).any():
            return False  # a test's code or reference range
        if _RESULT_NOTE_NAME.search(words_of(name)) or _counts_visits(name, column):
            return bool(pd.notna(column).mean() > 0.5 and not _changing(patients, column) > 0.05)
        return _changing(visits, column) <= 0.2

    carried = [n for n, column in sheet.columns.items() if describes_patient(n, column[rows])]
    return replace(pivot, carried=tuple(carried))


def _counts_visits(name: str, column: Column) -> bool:
    """A day of the stay, which would predict by how long the stay was."""
    counts = VISIT_NAME.search(words_of(name)) or name.lower().endswith("dy")
    return bool(counts) and isinstance(column, np.ndarray)


def _changing(groups: np.ndarray, column: Column) -> float:
    """The share of the groups of several rows in which the column changes."""
    several = np.bincount(groups) > 1
    return float(changes_within(groups, column).sum() / max(several.sum(), 1))


def _sample(table: Table) -> Table:
    """Runs of rows from all over the file, which may be sorted by patient, by test or by date."""
    if len(table.frame) <= SAMPLE:
        return table
    starts = np.linspace(0, len(table.frame) - SAMPLE // 30, 30).astype(int)
    return table.take(np.unique(starts[:, None] + np.arange(SAMPLE // 30)))


def _numbers(table: Table, name: str) -> np.ndarray:
    column = table.columns[name]
    if isinstance(column, np.ndarray):
        return column
    found = parse_results(column.categories.tolist(), table.options.decimal or ".")
    return np.append(found.numbers, np.nan)[column.codes]


def _unit_columns(table: Table) -> list[str]:
    """By their cells. Under a header such as "Unit", which may also mean a ward, one is enough."""
    found = []
    for name, column in table.columns.items():
        if isinstance(column, pd.Categorical) and name not in date_columns(table):
            labels = column.categories[:200].tolist()
            units = sum(is_unit(label) and not _NO_UNIT.fullmatch(label) for label in labels)
            if units > len(labels) * (0 if _UNIT_NAME.search(words_of(name)) else 0.6):
                found.append(name)
    return found


def _unit_beside(table: Table, value: str, units: list[str]) -> str | None:
    """An export may give each result twice, as reported and in standard units."""
    order = list(table.columns)
    after = [name for name in units if order.index(name) > order.index(value)]
    return next(iter(after or units[::-1]), None)


def _possible_tests(table: Table, names: list[str]) -> list[str]:
    """The likeliest first: named like a test, with many labels, in words rather than codes."""
    merits = {}
    for name in names:
        column, words = table.columns[name], words_of(name)
        named = bool(_TEST_NAME.search(words)) and not _VALUE_NAME.fullmatch(words)
        if isinstance(column, np.ndarray) and (not named or (column % 1 > 0).any()):
            continue
        labels = as_categories(column).categories
        worded = float(np.mean(labels.str.contains(r"[^\W\d]"))) if len(labels) else 0
        fits = 2 <= len(labels) <= len(column) / 3 and pd.notna(column).mean() > 0.9
        if fits and (named or (worded > 0.8 and not VISIT_NAME.search(words))):
            merits[name] = named, len(labels), worded, float(np.mean(labels.str.len()))
    return sorted(merits, key=merits.__getitem__, reverse=True)


def _possible_values(table: Table, numbers: dict[str, np.ndarray]) -> list[str]:
    """The likeliest first: named like a value, in standard units, with the fewest gaps."""
    merits = {
        name: (
            bool(_VALUE_NAME.search(words_of(name))),
            "stres" in name.lower(),
            int(pd.notna(table.as_written.get(name, table.columns[name])).sum()),
        )
        for name, values in numbers.items()
        if np.isfinite(values).mean() >= 0.3 and _measures(name, values)
    }
    return sorted(merits, key=merits.__getitem__, reverse=True)


def _measures(name: str, values: np.ndarray) -> bool:
    words = words_of(name)
    counts = names_identifier(name) or VISIT_NAME.search(words) or _COUNTER_NAME.search(words)
    return not counts and len(pd.unique(values)) > 5


def _signs(table: Table, test: str, value: str, numbers: np.ndarray) -> int:
    """How many of three: the test's header, the value's, and that the test tells the size."""
    tests = pd.factorize(table.columns[test])[0]
    if not changes_within(tests, numbers).any():
        return 0
    names = bool(_TEST_NAME.search(words_of(test))) + bool(_VALUE_NAME.search(words_of(value)))
    return names + (_explained(tests, numbers) >= EXPLAINED)


def _is_long(table: Table, patient: str, pivot: Pivot, names: list[str], signs: int) -> bool:
    """Patients have several tests, and few other measurements; with one sign only, none."""
    patients, tests = (pd.factorize(table.columns[name])[0] for name in (patient, pivot.test))
    # A sample's number is no test, since no second patient has it.
    shared = min(_tests_each(patients, tests), _tests_each(tests + 1, patients))
    if shared < SEVERAL or (signs == 1 and tests.max() < 2):
        return False
    others = [
        name
        for name in names
        if guessed_roles(table)[name] == "numeric"
        and _measures(name, values := as_numbers(table.columns[name]))
        and _changing(patients, values) > 0.2
        and _explained(tests, values) < UNRELATED
    ]
    return len(others) <= signs - 1


def _explained(groups: np.ndarray, values: np.ndarray) -> float:
    """Adjusted for the number of groups, since many small ones explain anything."""
    ranks = pd.Series(values).rank()
    grouped = ranks.groupby(groups)
    free = ranks.count() - np.count_nonzero(grouped.count())
    within = ((ranks - grouped.transform("mean")) ** 2).sum()
    return float(1 - within / free / ranks.var()) if free > 0 and ranks.var() > 0 else 0.0


def _patient(table: Table, test: str, names: list[str]) -> str | None:
    """Named so; else found from the rows; else the id-like column with the most rows a value."""
    named = [name for name in names if PATIENT_NAME.search(words_of(name))]
    named = [name for name in named if names_identifier(name) or len(words_of(name).split()) < 3]
    sizes = {}
    for name in names:
        column = table.columns[name]
        if is_shared(name) or (isinstance(column, np.ndarray) and (column[:1000] % 1 > 0).any()):
            continue
        sizes[name] = count_patients(column)
        if named[:1] == [name] and sizes[name] > FEWEST_IDS:
            break
    if named := [name for name in named if sizes.get(name, 0) > 2]:
        return max(named, key=lambda name: (sizes[name], "name" not in words_of(name)))
    sample = _sample(table)
    if (found := find_patient_id(sample)) in sizes:
        return found
    roles, first = guessed_roles(sample), next(iter(table.columns))
    ids = [n for n in sizes if names_identifier(n)] or [n for n in sizes if roles[n] == "ignored"]
    for name in [*sorted(ids, key=sizes.__getitem__), *([first] if first in sizes else [])]:
        some = _some_patients(table, name)
        patients, tests = (pd.factorize(some.columns[each])[0] for each in (name, test))
        if sizes[name] > 2 and tests.max() >= 2 and _tests_each(patients, tests) >= 2:
            return name
    return None


def _some_patients(table: Table, name: str) -> Table:
    """All rows of some of them."""
    ids = table.columns[name]
    codes = pd.factorize(ids)[0] if isinstance(ids, np.ndarray) else ids.codes.astype(np.intp)
    step = min(1 + len(codes) // SAMPLE, 1 + codes.max() // FEWEST_IDS)
    return table.take(np.flatnonzero((codes >= 0) & (codes % max(step, 1) == 0)))


def _tests_each(patients: np.ndarray, tests: np.ndarray) -> float:
    return len(np.unique(patients * (tests.max() + 2) + tests)) / (patients.max() + 1)
