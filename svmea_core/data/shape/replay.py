"""A study's steps, taken on a later table: a second site's, or next month's new patients."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, listed, match_names
from svmea_core.data.shape import derived, layouts, redcap
from svmea_core.data.shape.condition_text import parse_condition
from svmea_core.data.shape.dates import date_columns, reads_both_ways
from svmea_core.data.shape.join import add_columns, find_join
from svmea_core.data.shape.shaping import Codes, choose_rows, restrict
from svmea_core.data.shape.sheet import Sheet, count_patients, tidied_labels
from svmea_core.data.shape.steps import Join, Steps
from svmea_core.data.shape.wording import discreet, names_people, ties_sentence, unmatched_sentences
from svmea_core.data.table import Table, as_categories
from svmea_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Replayed:
    table: Table
    outside: dict[str, np.ndarray]  # for each of the study's conditions, the rows that fail it


def replay(
    steps: Steps, table: Table, missing_codes: Codes, keep_everyone: bool = False
) -> Replayed:
    """The table after those steps that it needs. One that is already tidy keeps its rows.

    With `keep_everyone`, a patient who fails a condition is marked instead of left out.
    """
    if not steps:
        return Replayed(table, {})
    sheet = _laid_out(steps, table)
    sheet.missing_codes, sheet.keeps_everyone = missing_codes, keep_everyone
    if steps.redcap and redcap.is_redcap(sheet.table):
        redcap.tidy_forms(sheet)
    sheet.day_first = steps.day_first
    if (steps.age or steps.visits) and reads_both_ways([sheet.table]):
        first = "day" if steps.day_first else "month"
        sheet.say(f"Dates such as 03/04/2024 were read with the {first} first.")
    _choose_rows(sheet, steps)
    for name in steps.pressures:
        if name in sheet.columns and not match_names(derived.halves_of(name), sheet.columns):
            derived.split_pressure(sheet, name)
    age = steps.age
    if age and {age.birth, age.date} <= set(sheet.columns) and age.name not in sheet.columns:
        derived.add_age(sheet, age)
    _restrict(sheet, steps)
    sheet.say(*[ties_sentence(sheet.ties)] * bool(sheet.ties))
    sheet.say(*(question.text for question in sheet.questions))
    return Replayed(sheet.table, sheet.outside)


def joined(steps: Steps, table: Table, seconds: Sequence[Table]) -> Table:
    """A later table with the columns of its own second files, ready for `replay`."""
    if not seconds:
        return table
    sheet, same_ids = _laid_out(steps, table), any(join.same_ids for join in steps.joins)
    for second in seconds:
        keys = match_names([join.key for join in steps.joins], second.columns)
        sheet.patient_id, key = find_join(sheet, second, next(iter(keys.values()), None))
        add_columns(sheet, second, Join(second.name, key, (), same_ids), answered=same_ids)
        sheet.say(*unmatched_sentences(sheet.unmatched[-1], with_ids=False))
    sheet.say(*(question.text for question in sheet.questions))
    return sheet.table


def shareable(steps: Steps) -> Steps:
    """The steps without those conditions that may quote a patient's id or name."""
    kept = (c for c in steps.conditions if not names_people(parse_condition(c), steps.patient_id))
    return replace(steps, conditions=tuple(kept))


def _laid_out(steps: Steps, table: Table) -> Sheet:
    sheet = Sheet(table)
    if steps.turn and _names_in_rows(table, steps.turn):
        layouts.turn(sheet)
    _adopt_names(sheet, _needed(steps))
    sheet.patient_id = steps.patient_id if steps.patient_id in sheet.columns else None
    if steps.fill and sheet.patient_id and _goes_on_below(sheet, steps):
        layouts.fill_down(sheet, steps.fill)
    return sheet


def _choose_rows(sheet: Sheet, steps: Steps) -> None:
    pivot, visits, rows = steps.pivot, steps.visits, len(sheet)
    if pivot and not {pivot.test, pivot.value} <= set(sheet.columns):
        pivot = None
    if visits is None:
        return
    if not (
        pivot or _repeats(sheet)
    ):  # every row stays in its place, but may lie outside the window
        if visits.within is None or not {visits.date, visits.index} <= set(sheet.columns):
            return
        visits = replace(visits, which="all")
    if not pivot and visits.date and visits.date not in sheet.columns:
        return  # undated rows of a tidy file, each of which is scored
    needed = [pivot and steps.patient_id, visits.date, pivot and pivot.unit]
    if absent := [name for name in needed if name and name not in sheet.columns]:
        raise InputError(
            f"“{sheet.table.name}” has no column {listed(absent)}, which the study's export had. "
            "Add it, or give one row a patient with a column for each test."
        )
    if pivot or visits.which != "all":
        sheet.put({name: tidied_labels(column) for name, column in sheet.columns.items()})
    if visits.within is not None and visits.date not in date_columns(sheet.table):
        raise InputError(f"“{visits.date}” in “{sheet.table.name}” should hold dates.")
    visits = replace(visits, time=visits.time if visits.time in sheet.columns else None)
    pivot = pivot and replace(pivot, carried=(*pivot.carried, *_joined_columns(steps)))
    found = choose_rows(sheet, replace(steps, pivot=pivot, visits=visits), ())
    if pivot and found and (new := found.units.keys() - {*pivot.units, *pivot.carried}):
        sheet.put({name: column for name, column in sheet.columns.items() if name not in new})
        sheet.say(f"Left out tests that the study does not know: {listed(sorted(new))}.")
    if len(sheet) != rows:
        sheet.say(f"As in the study, {counted(rows, 'row')} became {len(sheet):,}: {_how(sheet)}.")


def _how(sheet: Sheet) -> str:
    reason = sheet.flow[-1].reason
    return reason[0].lower() + reason[1:]


def _restrict(sheet: Sheet, steps: Steps) -> None:
    for condition in map(parse_condition, steps.conditions):
        found, rows = match_names(condition.columns, sheet.columns), len(sheet)
        shown = discreet(condition, steps.patient_id)
        if absent := [name for name in condition.columns if name not in found]:
            sheet.say(f"Not checked for want of {listed(absent)}: the study's limit to {shown}.")
            continue
        restrict(sheet, condition)
        if len(sheet) < rows:
            sheet.say(f"Left out {counted(rows - len(sheet), 'row')} outside the limit to {shown}.")


def _needed(steps: Steps) -> list[str]:
    pivot, visits, age = steps.pivot, steps.visits, steps.age
    names = [steps.patient_id, *steps.fill, *steps.pressures]
    names += [pivot.test, pivot.value, pivot.unit, *pivot.carried] if pivot else []
    names += _joined_columns(steps) if pivot else []
    names += [visits.date, visits.time, visits.index] if visits else []
    names += [age.birth, age.date] if age else []
    return list(filter(None, names))


def _adopt_names(sheet: Sheet, names: list[str]) -> None:
    """Spell these columns' headers as the study's export did."""
    table = sheet.table
    new = {old: name for name, old in match_names(names, table.columns).items() if old != name}
    if new:
        sheet.table = replace(
            table,
            frame=table.frame.rename(columns=new),
            units={new.get(name, name): unit for name, unit in table.units.items()},
            as_written={new.get(name, name): cells for name, cells in table.as_written.items()},
        )


def _names_in_rows(table: Table, attributes: Iterable[str]) -> bool:
    labels = as_categories(next(iter(table.columns.values()))).categories
    return len(match_names(labels, attributes)) > len(match_names(table.columns, attributes))


def _repeats(sheet: Sheet) -> bool:
    return bool(sheet.patient_id and count_patients(sheet.columns[sheet.patient_id]) < len(sheet))


def _goes_on_below(sheet: Sheet, steps: Steps) -> bool:
    """Whether rows without an id are further visits: they have the export's date or test."""
    marks = [steps.pivot and steps.pivot.test, steps.visits and steps.visits.date]
    marked = any(name in sheet.columns for name in marks if name)
    blank = bool(pd.isna(sheet.columns[steps.fill[0]]).any())
    return blank and (marked or bool(layouts.heading_columns(sheet.table, sheet.patient_id)))


def _joined_columns(steps: Steps) -> list[str]:
    return [name for join in steps.joins for name in join.columns]
