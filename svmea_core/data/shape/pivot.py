"""From one result a row to one test a column."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, find_name, listed, match_names
from svmea_core.data.read.cells import is_no_result, parse_results
from svmea_core.data.read.columns import label_keys
from svmea_core.data.read.grid import check_shape
from svmea_core.data.shape.sheet import Sheet, cells_as_written, typed_anew, unused_name
from svmea_core.data.shape.steps import Pivot, Visits
from svmea_core.data.shape.units import check_conversion, in_one_unit
from svmea_core.data.shape.visits import Timeline, choose, collapse, finish, like
from svmea_core.data.table import Column, Table, as_categories, as_numbers, categorical

MOSTLY_NUMBERS = 0.9


@dataclass(frozen=True, eq=False)
class _Results:
    """The value column, row by row."""

    numbers: np.ndarray
    units: pd.Categorical
    texts: pd.Categorical | None  # as written, unless they are all plain numbers
    words: np.ndarray  # bool: neither a number nor a note that there is no result
    bounds: np.ndarray  # bool: such as <0.5


def tests_by_row(table: Table, pivot: Pivot) -> pd.Categorical:
    """Each row's test, in the study's spelling or else the file's commonest."""
    found = as_categories(cells_as_written(table, pivot.test))
    labels = found.categories.tolist()
    counts = np.bincount(found.codes.astype(np.intp) + 1, minlength=len(labels) + 1)[1:]
    keys = label_keys(labels)
    usual = {keys[at]: labels[at] for at in np.lexsort((labels, counts))}
    known = match_names(labels, pivot.units)
    names = [known.get(label, usual[key]) for label, key in zip(labels, keys, strict=True)]
    tests = sorted({*names, *pivot.units} - {""}, key=lambda name: (name.casefold(), name))
    places = pd.Index(tests).get_indexer(names)
    return categorical(np.append(places, -1)[found.codes], tests)


def spread(sheet: Sheet, pivot: Pivot, visits: Visits, line: Timeline) -> Pivot:
    """Put the tests in columns. Returns the pivot with the tests and units that it found."""
    tests = tests_by_row(sheet.table, pivot)
    rows = _visit_numbers(line, tests) if visits.which == "all" else line.patients
    ranks, size = line.ranks(visits.which == "last"), (rows.max() + 1, len(tests.categories))
    check_shape(*size)
    pivot, values, kinds = _read_tests(sheet, pivot, tests)
    values[~line.inside] = np.nan
    chosen = choose(rows * size[1] + tests.codes, ranks, values, size[0] * size[1])
    grid = chosen.values.reshape(size)

    carried = sheet.without_codes(
        {n: sheet.columns[n] for n in pivot.carried if n in sheet.columns}
    )
    dropped = set(sheet.columns) - {*carried, pivot.test, pivot.value, pivot.unit, visits.time}
    if dropped and not sheet.keeps_everyone:
        names = listed(name for name in sheet.columns if name in dropped)
        sheet.say(f"Left out, as they describe results and not patients: {names}.")
    about = collapse(sheet, carried, rows, ranks)[0]
    name_of = {test: unused_name(test, about, "test") for test in tests.categories}
    results = {name_of[t]: like(kinds[t], grid[:, at]) for at, t in enumerate(tests.categories)}
    # The last column stays last, where a diagnosis is looked for.
    first = {name: about[name] for name in about if name in (sheet.patient_id, visits.date)}
    sheet.put(first | results | about, {name_of[t]: unit for t, unit in pivot.units.items()})
    finish(sheet, visits, np.bincount(rows, line.inside) > 0, chosen.ties)
    return pivot


def _visit_numbers(line: Timeline, tests: pd.Categorical) -> np.ndarray:
    """A visit is a day. Without dates or visit numbers, each repeat of a test starts one."""
    visit = pd.Series(np.floor(line.when) if line.dated else line.when)
    if visit.isna().all():
        visit = visit.groupby([line.patients, tests.codes]).cumcount()
    return visit.groupby([line.patients, visit], dropna=False).ngroup().to_numpy()


def _read_tests(
    sheet: Sheet, pivot: Pivot, tests: pd.Categorical
) -> tuple[Pivot, np.ndarray, dict[str, Column]]:
    """Each row's value as a number or a label's position, and an example of each test's column."""
    results = _results(sheet.table, pivot)
    sheet.unsay([pivot.test, pivot.value, pivot.unit or ""])
    order = np.argsort(tests.codes, kind="stable")
    starts = np.searchsorted(tests.codes[order], np.arange(len(tests.categories) + 1))
    conversions = [
        replace(each, test=find_name(each.test, tests.categories, "test"))
        for each in pivot.conversions
    ]
    codes = {
        n: sheet.missing_codes[c]
        for c, n in match_names(sheet.missing_codes, [*tests.categories, pivot.value]).items()
    }
    values, kinds, units = np.full(len(tests), np.nan), {}, {}
    for at, test in enumerate(tests.categories):
        rows = order[starts[at] : starts[at + 1]]
        numbers, words = results.numbers[rows], results.words[rows].sum()
        kinds[test], units[test] = np.empty(0), pivot.units.get(test, "")
        few = words > (1 - MOSTLY_NUMBERS) * len(rows) or (words and len(pd.unique(numbers)) < 20)
        if results.texts is not None and few:
            texts = results.texts[rows].to_numpy(object, na_value="")
            column, _, changes = typed_anew(sheet.table, test, texts)
            if isinstance(column, pd.Categorical):
                values[rows], kinds[test] = as_numbers(column), column[:0]
                sheet.say(*changes)
                continue
        answers = [each for each in conversions if each.test == test]
        for answer in answers if not pivot.units else ():
            check_conversion(answer, results.units[rows].remove_unused_categories().categories)
        numbers = np.where(
            np.isin(numbers, (*codes.get(test, ()), *codes.get(pivot.value, ()))), np.nan, numbers
        )
        values[rows], units[test] = in_one_unit(
            sheet, test, numbers, results.units[rows], units[test], answers
        )
        _say_changes(sheet, test, results, rows)
    return replace(pivot, units=units, conversions=tuple(conversions)), values, kinds


def _results(table: Table, pivot: Pivot) -> _Results:
    cells, none = cells_as_written(table, pivot.value), np.zeros(len(table.frame), bool)
    units = categorical(none - 1, []) if pivot.unit is None else table.columns[pivot.unit]
    units = as_categories(units)
    if isinstance(cells, np.ndarray):
        return _Results(cells, units, None, none, none)
    texts = cells.categories.to_series()
    numbers = np.full(len(texts), np.nan)
    # Most cells are plain numbers, and only the others need the reader's patterns.
    mark = table.options.decimal or "."
    plain = texts.str.fullmatch(rf"-?[0-9]+(\{mark}[0-9]+)?").to_numpy()
    numbers[plain] = texts[plain].str.replace(",", ".").astype("float64[pyarrow]")
    odd = texts[~plain].tolist()
    found = parse_results([*odd, *texts[plain][:: 1 + plain.sum() // 1000]], mark)
    numbers[~plain] = np.where(np.isinf(found.numbers), np.nan, found.numbers)[: len(odd)]
    words, bounds = np.zeros((2, len(texts) + 1), bool)
    words[:-1][~plain] = np.isnan(numbers[~plain]) & ~np.array(list(map(is_no_result, odd)), bool)
    bounds[:-1][~plain] = found.bounds[: len(odd)]
    if any(found.units):  # a unit in the cell, such as "5.4 mmol/L"
        known = units.categories.union(sorted(set(found.units) - {""}))
        own = np.full(len(texts) + 1, -1)
        own[:-1][~plain] = known.get_indexer(found.units[: len(odd)])
        beside = units.set_categories(known).codes
        units = categorical(np.where(own[cells.codes] < 0, beside, own[cells.codes]), list(known))
    numbers = np.append(numbers, np.nan)[cells.codes]
    if isinstance(read := table.columns[pivot.value], np.ndarray):  # with the user's answers
        numbers = np.where(np.isnan(read), numbers, read)
    return _Results(numbers, units, cells, words[cells.codes], bounds[cells.codes])


def _say_changes(sheet: Sheet, test: str, results: _Results, rows: np.ndarray) -> None:
    if results.texts is None:
        return
    blanked = np.isnan(results.numbers[rows]) & (results.texts.codes[rows] >= 0)
    for which, change in [
        (blanked, "of text read as missing"),
        (results.bounds[rows], "kept at the bound"),
    ]:
        if which.any():
            examples = listed(sorted(text[:40] for text in results.texts[rows[which]].unique()), 3)
            sheet.say(f"“{test}”: {counted(which.sum(), 'cell')} {change} ({examples}).")
