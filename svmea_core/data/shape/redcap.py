"""A REDCap export, with raw or labelled headers: its checkboxes, forms and bookkeeping."""

import re

import numpy as np
import pandas as pd

from svmea_core.data.names import listed
from svmea_core.data.shape.sheet import Sheet
from svmea_core.data.shape.visits import like
from svmea_core.data.table import Column, Table, as_categories, as_numbers

_EVENT = re.compile(
    r"redcap_(event_name|repeat_instrument|repeat_instance)|Event Name|Repeat (Instrument|Instance)"
)
_ABOUT_SURVEY = re.compile(r"redcap_survey_identifier|Survey (Identifier|Timestamp)(_\d+)?")
_STATUS = re.compile(r"\w+_complete|Complete\?(_\d+)?")
_STATES = {"0", "1", "2", "Incomplete", "Unverified", "Complete"}
_CHECKBOX = re.compile(r"(\w+?)___\w+|(.+?) ?\(choice=.*\)")
_UNTICKED = ("0", "Unchecked", "no")


def is_redcap(table: Table) -> bool:
    """Its own columns, or checkboxes beside a form's status."""
    names = list(table.columns)
    if any(name.startswith("redcap_") or name == "Repeat Instrument" for name in names):
        return True
    marked = names[0] in ("record_id", "Record ID") or any(map(_CHECKBOX.fullmatch, names))
    return marked and bool(_statuses(table))


def has_events(table: Table) -> bool:
    return any(map(_EVENT.fullmatch, table.columns))


def tidy_forms(sheet: Sheet) -> None:
    """Drop the bookkeeping, which can give an outcome away, and blank what nobody answered.

    REDCap writes "unticked" in every checkbox of a form that was never filled in.
    """
    statuses, columns, form = _statuses(sheet.table), dict(sheet.columns), list[str]()
    own = [name for name in columns if _EVENT.fullmatch(name) or _ABOUT_SURVEY.fullmatch(name)]
    for name in sheet.columns:
        if name in statuses:
            columns |= _without_empty_forms({n: columns[n] for n in form}, columns[name])
            form = []
        elif name not in (*own, sheet.patient_id, "redcap_data_access_group", "Data Access Group"):
            form.append(name)
    boxes = {name: box[1] or box[2] for name in columns if (box := _CHECKBOX.fullmatch(name))}
    sheet.bundles |= boxes
    sheet.put({name: column for name, column in columns.items() if name not in own + statuses})
    if own + statuses and not sheet.keeps_everyone:
        sheet.say(f"Left out REDCap's own columns: {listed(own + statuses, 4)}.")


def share_single_forms(sheet: Sheet, patients: np.ndarray) -> None:
    """What is asked only once, such as the outcome, holds at all of a patient's events."""
    shared = {}
    for name, column in sheet.columns.items():
        values = pd.Series(as_numbers(column)).groupby(patients)
        if values.count().max() == 1:
            shared[name] = like(column, values.transform("first").to_numpy())
    sheet.put(sheet.columns | shared)


def _statuses(table: Table) -> list[str]:
    names = filter(_STATUS.fullmatch, table.columns)
    return [n for n in names if _STATES.issuperset(as_categories(table.columns[n]).categories)]


def _without_empty_forms(fields: dict[str, Column], status: Column) -> dict[str, Column]:
    """The form's checkboxes, blank where it is incomplete and holds no answer."""
    boxes = [name for name in fields if _CHECKBOX.fullmatch(name)]
    empty = pd.isna(status) | as_categories(status).isin(["0", "Incomplete"])
    for name, column in fields.items() if boxes else ():
        empty &= pd.isna(column) | (name in boxes and as_categories(column).isin(_UNTICKED))
    return {n: like(fields[n], np.where(empty, np.nan, as_numbers(fields[n]))) for n in boxes}
