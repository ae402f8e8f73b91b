"""Adding a second table's columns by patient id."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svmea_core.data.guessing import guessed_roles
from svmea_core.data.names import counted, find_name, match_names, name_key, words_of
from svmea_core.data.patients import PATIENT_NAME
from svmea_core.data.shape.dates import date_columns
from svmea_core.data.shape.sheet import Sheet, unused_name
from svmea_core.data.shape.steps import Doubt, Join, Unmatched
from svmea_core.data.table import Column, Table, as_categories, as_numbers
from svmea_core.errors import InputError

MOST_CANDIDATES = 12
_ROW_NUMBER_NAME = re.compile(r"column \d+|unnamed \d+|row|index|no|nr|")


@dataclass(frozen=True, eq=False)
class Match:
    rows: np.ndarray  # for each row of the first table, its row in the second, or -1
    unmatched: Unmatched
    repeats: int  # rows of the second table that only repeat another


def find_join(sheet: Sheet, second: Table, key: str | None) -> tuple[str, str]:
    """The id columns of the two tables: those that share ids, and preferably a name."""
    ours = [sheet.patient_id] if sheet.patient_id else _possible_ids(sheet.table, second)
    theirs = (
        [find_name(key, second.columns, "column")] if key else _possible_ids(second, sheet.table)
    )
    theirs = list(
        dict.fromkeys([*theirs, *([] if key else match_names(ours, second.columns).values())])
    )
    loose = {name: set(_loose(as_categories(second.columns[name]).categories)) for name in theirs}
    merits = {}
    for here in ours:
        ids = set(_loose(as_categories(sheet.columns[here]).categories))
        for there in theirs:
            share = len(ids & loose[there]) / max(min(len(ids), len(loose[there])), 1)
            words = [words_of(here), words_of(there)]
            named = name_key(here) == name_key(there)
            if share > (0 if named or key else 0.2):
                merits[here, there] = (
                    not any(map(_ROW_NUMBER_NAME.fullmatch, words)),
                    named + sum(bool(PATIENT_NAME.search(each)) for each in words),
                    len(ids & loose[there]),
                )
    if not merits:
        seen = [
            f" “{name}” in “{table.name}” has ids like “{labels[0]}”."
            for table, names in [(sheet.table, ours), (second, theirs)]
            for name in names[:1]
            if len(labels := as_categories(table.columns[name]).categories)
        ]
        raise InputError(
            f"“{second.name}” has no patient id in common with “{sheet.table.name}”."
            f"{''.join(seen)} Both need a column with the same ids.",
            option="--patient-id COL --column join=COL",
        )
    return max(merits, key=merits.__getitem__)


def match(ids: Column, second: Table, join: Join) -> Match:
    """Letter case and spaces never count. Zeros, signs and a prefix count unless `same_ids`."""
    ours, theirs = as_categories(ids), as_categories(second.columns[join.key])
    here, there = ours.categories, theirs.categories
    keys = pd.Series(_exact(there)).reindex(theirs.codes).reset_index(drop=True)
    repeats = keys.notna() & second.frame.assign(**{join.key: keys}).duplicated()
    keys = keys[keys.notna() & ~repeats]
    if len(twice := keys[keys.duplicated()].drop_duplicates()):
        raise InputError(
            f"“{second.name}” has different rows for one “{join.key}” "
            f"({counted(len(twice), 'id')}, such as “{theirs[twice.index[0]]}”), so joining it "
            "would multiply rows. Keep one row a patient there. If it holds the results, open it "
            "first and join the other file to it."
        )
    rows = np.append(keys.index, -1)[pd.Index(keys).get_indexer(_exact(here))]
    labels = pd.Series(there[theirs.codes[keys.index]], keys.index)
    spare = pd.Series(_loose(pd.Index(labels)), keys.index).drop(rows[rows >= 0])
    spare = spare.drop_duplicates(keep=False)
    lost = pd.Series(_loose(here))[rows < 0].drop_duplicates(keep=False)
    alike = np.append(spare.index, -1)[pd.Index(spare).get_indexer(lost)]
    at, alike = lost.index[alike >= 0], alike[alike >= 0]
    if join.same_ids:
        rows[at] = alike
    pairs = tuple(zip(here[at], labels[alike], strict=True))
    absent = tuple(labels.drop(rows[rows >= 0]))
    unmatched = Unmatched(second.name, int((rows >= 0).sum()), tuple(here[rows < 0]), absent, pairs)
    return Match(np.append(rows, -1)[ours.codes], unmatched, int(repeats.sum()))


def looked_up(column: Column, rows: np.ndarray) -> Column:
    if isinstance(column, np.ndarray):
        return np.append(column, np.nan)[rows]
    return column.take(rows, allow_fill=True)


def add_columns(sheet: Sheet, second: Table, join: Join, answered: bool) -> Join:
    """Every row stays, with gaps if it has no partner. Returns the join with what it added."""
    assert sheet.patient_id
    found = match(sheet.columns[sheet.patient_id], second, join)
    columns, units, added = dict(sheet.columns), {}, []
    for name, column in second.columns.items():
        brought = looked_up(column, found.rows)
        if name == join.key or (name in columns and _agrees(columns[name], brought)):
            continue
        added.append(unused_name(name, columns, "joined"))
        columns[added[-1]], units[added[-1]] = brought, second.units.get(name, "")
    if not added and not sheet.keeps_everyone:
        raise InputError(f"“{second.name}” has no column that “{sheet.table.name}” lacks.")
    sheet.put(columns, units)
    sheet.unmatched.append(unmatched := found.unmatched)
    sheet.say(*(each for each in second.notices if not each.startswith(f"“{join.key}”: ")))
    lost = f" ({len(unmatched.here):,} not in it, {len(unmatched.there):,} only in it)"
    sheet.count(f"Joined “{second.name}”" + lost * bool(unmatched.here or unmatched.there))
    if found.repeats:
        sheet.say(f"Left out {counted(found.repeats, 'duplicate row')} of “{second.name}”.")
    if unmatched.alike and not answered:
        text = (
            f"In “{second.name}”, {counted(len(unmatched.alike), 'id')} would match but for "
            "leading zeros, signs or a prefix, as 007 and 7 do. Are they the same patients? They "
            "are not joined until you say so."
        )
        sheet.questions.append(Doubt("ids", text))
    return replace(join, columns=tuple(added))


def _agrees(ours: Column, theirs: Column) -> bool:
    """Whether the second column says nothing that the first does not."""
    said = pd.notna(theirs)
    if isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray):
        return bool((ours[said] == theirs[said]).all())
    first, second = (np.asarray(as_categories(each), object)[said] for each in (ours, theirs))
    return bool((first == second).all())


def _possible_ids(table: Table, other: Table) -> list[str]:
    """Identifiers, the first column, and columns of both tables with a value for each row."""
    roles, shared = guessed_roles(table), match_names(table.columns, other.columns)
    names = [name for name, role in roles.items() if role == "identifier"]
    for name in [next(iter(roles)), *shared, *(n for n in roles if roles[n] == "ignored")]:
        values = as_numbers(table.columns[name])
        unique = len(pd.unique(values)) > 0.9 * np.isfinite(values).sum() > 0
        if unique and not (values % 1 > 0).any() and name not in date_columns(table):
            names.append(name)
    return list(dict.fromkeys(names))[:MOST_CANDIDATES]


def _exact(ids: pd.Index) -> pd.Index:
    return ids.str.lower().str.replace(" ", "")


def _loose(ids: pd.Index) -> pd.Index:
    """Without signs, leading zeros and the letters that all ids start with."""
    plain = ids.str.lower().str.replace(r"\.0$", "", regex=True)
    plain = plain.str.replace(r"(^|\D)0+(\d)", r"\1\2", regex=True)
    # A sign between two numbers stays, since 1-23 is not 12-3.
    plain = plain.str.replace(r"(\d)[-_./# ]+(\d)", r"\1:\2", regex=True)
    plain = plain.str.replace(r"[-_./#' ]+", "", regex=True)
    digits = plain.str.replace(r"^\D+", "", regex=True)
    prefixes = plain.str.replace(r"\d.*", "", regex=True).unique()
    return digits if len(prefixes) == 1 and (digits != "").all() else plain
