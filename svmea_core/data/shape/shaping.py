"""From an export to a table of patients: recognise each step and take it, or replay known steps.

No step looks at the diagnosis. Which column that is, is only decided on the result.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, find_name, listed, match_names
from svmea_core.data.patients import find_patient_id
from svmea_core.data.shape import derived, layouts, redcap
from svmea_core.data.shape.condition_text import parse_condition
from svmea_core.data.shape.conditions import Condition, met
from svmea_core.data.shape.dates import date_columns, day_first_in, days, reads_both_ways
from svmea_core.data.shape.join import add_columns, find_join, looked_up, match
from svmea_core.data.shape.long_export import find_long, with_carried
from svmea_core.data.shape.pivot import spread, tests_by_row
from svmea_core.data.shape.sheet import Sheet
from svmea_core.data.shape.steps import (
    Doubt,
    Join,
    Kind,
    Pivot,
    ShapeOptions,
    Shaping,
    Steps,
    Visits,
)
from svmea_core.data.shape.visits import choose_visits, find_visits, index_date, timeline
from svmea_core.data.shape.wording import discreet
from svmea_core.data.table import Table, as_categories
from svmea_core.errors import InputError

Codes = Mapping[str, tuple[float, ...]]
Seconds = Sequence[tuple[Join, Table]]


def shape(
    export: Table, options: ShapeOptions | None = None, missing_codes: Codes | None = None
) -> tuple[Table, Shaping]:
    """The table of patients, and how it was made. A tidy table comes back as it is."""
    options = options or ShapeOptions()
    sheet = Sheet(export, missing_codes=missing_codes or {})
    steps = _lay_out(sheet, options)
    sheet.count("The file")
    seconds = [(_find_join(sheet, second, options), second) for second in options.join]
    order = day_first_in([sheet.table, *options.join], options.day_first)
    sheet.day_first = order is not False
    if options.day_first is not None and not reads_both_ways([sheet.table, *options.join]):
        sheet.say("No date can be read in two ways, so the choice of day or month had no effect.")
    events = steps.redcap and redcap.has_events(export)
    unpivoted = "pivot" in options.skip and not options.visits  # its rows are results, not visits
    visits = (
        None
        if unpivoted and options.within is None
        else find_visits(sheet, options, bool(steps.pivot), events)
    )
    visits = visits and _with_index(sheet, visits, options, seconds)
    steps = replace(steps, visits=visits, day_first=sheet.day_first)
    pivot = choose_rows(sheet, steps, seconds)
    joins = [add_columns(sheet, t, join, options.same_ids is not None) for join, t in seconds]
    pressures = (
        _unless_skipped(sheet, options, "pressure", derived.find_pressures(sheet.table)) or ()
    )
    for name in pressures:
        derived.split_pressure(sheet, name)
    if age := _unless_skipped(sheet, options, "age", derived.find_age(sheet, options, visits)):
        derived.add_age(sheet, age)
    conditions = list(dict.fromkeys(parse_condition(text, sheet.table) for text in options.only))
    for condition in conditions:
        restrict(sheet, condition)
    steps = replace(
        steps,
        patient_id=sheet.patient_id,
        pivot=pivot,
        joins=tuple(joins),
        pressures=pressures,
        age=age,
        conditions=tuple(map(str, conditions)),
    )
    _refuse_unused(options, steps)
    by_date = {name for each in conditions for name in each.columns} & {*date_columns(sheet.table)}
    if order is None and (age or (visits and visits.dated) or by_date):
        text = "Is 03/04/2024 in April or in March? No date shows it. For now the day comes first."
        sheet.questions.append(Doubt("dates", text))
    rereads = steps.turn or pivot or {"turn", "pivot"} & set(options.skip)
    return sheet.table, Shaping(
        export,
        replace(options, only=steps.conditions),
        steps,
        tuple(sheet.flow),
        tuple(sheet.questions),
        tuple(sheet.unmatched),
        sheet.changing,
        sheet.bundles,
        sheet.ties,
        pd.DataFrame(export.as_written) if rereads and export.as_written else None,
    )


def choose_rows(sheet: Sheet, steps: Steps, seconds: Seconds) -> Pivot | None:
    """Pivot, and choose among the visits. Returns the pivot with the tests that it found."""
    pivot, visits = steps.pivot, steps.visits
    if visits is None:
        return None
    if pivot or visits.which != "all":
        _drop_unnamed(sheet, pivot)
    line = timeline(sheet, visits, _index_days(sheet, visits, seconds))
    if pivot:
        pivot = pivot if pivot.carried else with_carried(sheet, pivot, line, visits.date)
        return spread(sheet, pivot, visits, line)
    if steps.redcap and (visits.which == "all" or visits.within is not None):
        redcap.share_single_forms(sheet, line.patients)
    choose_visits(sheet, visits, line)
    return None


def restrict(sheet: Sheet, condition: Condition) -> None:
    """Keep the rows that are known to meet the condition."""
    names = match_names(condition.columns, sheet.columns).values()
    columns = sheet.without_codes({name: sheet.columns[name] for name in names})
    truth = met(condition, columns, sheet.day_first)
    if sheet.keeps_everyone:
        sheet.outside[f"does not meet {condition}"] = truth == 0
        return
    if not (truth == 1).any():
        raise InputError(f"Nobody who is left meets “{condition}”. Loosen it, or leave it out.")
    unknown = int(np.isnan(truth).sum())
    sheet.keep(truth == 1)
    sheet.count(
        f"Only {discreet(condition, sheet.patient_id)}"
        + (f" (not known in {counted(unknown, 'row')})" * bool(unknown))
    )


def _lay_out(sheet: Sheet, options: ShapeOptions) -> Steps:
    """The steps that give each row a patient id."""
    ids = {
        label.lower()
        for second in options.join
        for column in list(second.columns.values())[:3]
        for label in as_categories(column).categories
    }
    turn: tuple[str, ...] = ()
    if _unless_skipped(sheet, options, "turn", layouts.patients_in_columns(sheet.table, ids)):
        layouts.turn(sheet)
        turn = tuple(sheet.columns)[1:]
    if options.patient_id:
        sheet.patient_id = find_name(options.patient_id, sheet.columns, "column")
    heading = layouts.heading_columns(sheet.table, sheet.patient_id)
    if fill := _unless_skipped(sheet, options, "fill", heading) or ():
        layouts.fill_down(sheet, fill)
    if forms := bool(_unless_skipped(sheet, options, "redcap", redcap.is_redcap(sheet.table))):
        sheet.patient_id = sheet.patient_id or next(iter(sheet.columns))
        redcap.tidy_forms(sheet)
    pivot, long = None, find_long(sheet.table, options, sheet.patient_id)
    if long:
        sheet.patient_id = long[1]
    if long := _unless_skipped(sheet, options, "pivot", long):
        pivot = replace(long[0], conversions=options.conversions)
    sheet.patient_id = sheet.patient_id or find_patient_id(sheet.table)
    return Steps(turn=turn, fill=fill, redcap=forms, pivot=pivot)


def _unless_skipped[T](sheet: Sheet, options: ShapeOptions, kind: Kind, found: T) -> T | None:
    if kind in options.skip and not found:
        sheet.say(f"There was no such step as “{kind}” to skip.")
    return None if kind in options.skip else found


def _find_join(sheet: Sheet, second: Table, options: ShapeOptions) -> Join:
    key = options.columns.get("join")
    if key and len(options.join) > 1 and not match_names([key], second.columns):
        key = None
    sheet.patient_id, key = find_join(sheet, second, key)
    return Join(second.name, key, (), bool(options.same_ids))


def _with_index(sheet: Sheet, visits: Visits, options: ShapeOptions, seconds: Seconds) -> Visits:
    if visits.within is None:
        return visits
    if visits.within < 0:
        raise InputError("The number of days must be 0 or more.")
    tables = [sheet.table, *(second for _, second in seconds)]
    if (given := options.columns.get("index")) is not None:
        dates = [name for table in tables for name in date_columns(table)]
        return replace(visits, index=find_name(given, dates, "column of dates") if given else None)
    found = (index_date(Sheet(table, day_first=sheet.day_first), visits.date) for table in tables)
    return replace(visits, index=next(filter(None, found), None))


def _index_days(sheet: Sheet, visits: Visits, seconds: Seconds) -> np.ndarray | None:
    if visits.index is None:
        return None
    if visits.index in sheet.columns:
        return days(sheet.table, visits.index, sheet.day_first)
    for join, second in seconds:
        if visits.index in second.columns and sheet.patient_id:
            rows = match(sheet.columns[sheet.patient_id], second, join).rows
            return np.asarray(looked_up(days(second, visits.index, sheet.day_first), rows))
    raise InputError(
        f"“{sheet.table.name}” has no column “{visits.index}”, from which the study counts the "
        "days of its results. Add it, or join the file that has it.",
        option="--join",
    )


def _drop_unnamed(sheet: Sheet, pivot: Pivot | None) -> None:
    """Rows that name no patient, or no test."""
    if sheet.patient_id is None:
        return
    named = np.asarray(pd.notna(sheet.columns[sheet.patient_id]))
    names = [sheet.patient_id]
    if pivot:
        named = named & (tests_by_row(sheet.table, pivot).codes >= 0)
        names.append(pivot.test)
    if not named.any():
        raise InputError(f"No row of “{sheet.table.name}” has {listed(names)} filled in.")
    if not named.all():
        sheet.keep(named)
        sheet.count(f"With {listed(names)} filled in")
        sheet.say(f"Left out {counted((~named).sum(), 'row')} without {listed(names, word='or')}.")


def _refuse_unused(options: ShapeOptions, steps: Steps) -> None:
    given = {part for part, name in options.columns.items() if name}
    for asked, used, what in [
        (options.conversions, steps.pivot, "A conversion of units needs one result a row"),
        (given & {"test", "value", "unit"}, steps.pivot, "The tests are not put in columns"),
        ("index" in given, options.within is not None, "An index date needs a number of days"),
        ("date" in given, steps.visits or steps.age, "The date orders no visits and gives no age"),
        ("birth" in given, steps.age, "No age is worked out"),
        (
            "join" in given or options.same_ids is not None,
            steps.joins,
            "There is no second file to join",
        ),
    ]:
        if asked and not used:
            raise InputError(f"{what}, so that choice would have no effect. Leave it out.")
