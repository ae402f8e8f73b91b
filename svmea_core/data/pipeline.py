"""A table as it was read, through its steps and roles, to a dataset."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from svmea_core.data.dataset import Dataset
from svmea_core.data.names import match_names
from svmea_core.data.roles import Choices, carried_over, guess_choices
from svmea_core.data.shape.replay import joined, replay
from svmea_core.data.shape.shaping import Codes, shape
from svmea_core.data.shape.steps import ShapeOptions, Shaping
from svmea_core.data.table import Table
from svmea_core.errors import InputError


def make_dataset(
    export: Table,
    options: ShapeOptions | None = None,
    missing: Codes | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    **given: Any,
) -> Dataset:
    """The last arguments are those of `guess_choices`.

    They name columns of the shaped table, or those of the export that these came from.
    """
    table, shaping = shape(export, options, missing)
    codes: dict[str, tuple[float, ...]] = {}
    for typed, own in (missing or {}).items():
        codes |= {name: (*codes.get(name, ()), *own) for name in _heirs([typed], table, shaping)}
    choices = guess_choices(
        table,
        patient_id=_patient_id(shaping),
        missing=codes,
        ignore=_heirs(ignore, table, shaping),
        keep=_heirs(keep, table, shaping),
        **given,
    )
    return Dataset(table, choices, _unless_idle(shaping))


def reshaped(data: Dataset, options: ShapeOptions, export: Table | None = None) -> Dataset:
    """The dataset with other steps, or from its file read again. The user's choices stay."""
    table, shaping = shape(export or data.export, options, data.choices.missing_codes)
    choices = carried_over(data.choices, data.table, table, _patient_id(shaping))
    return Dataset(table, choices, _unless_idle(shaping))


def with_choices(data: Dataset, choices: Choices) -> Dataset:
    """The steps are taken again if they depend on what changed: the patient id, or a code."""
    changed, before = replace(data, choices=choices), data.choices
    if (
        choices.patient_id not in (None, before.patient_id)
        and choices.patient_id in data.export.columns
    ):
        return reshaped(changed, replace(data.options, patient_id=choices.patient_id))
    if data.steps and choices.missing_codes != before.missing_codes:
        return reshaped(changed, data.options)
    return changed


def as_second_table(data: Dataset, table: Table) -> Table:
    """A table for external validation, after the study's steps.

    If it lacks a joined file's columns, that file may hold its patients too.
    """
    for join, second in zip(data.steps.joins, data.options.join, strict=True):
        if not match_names(join.columns, table.columns):
            with suppress(InputError):  # it holds none of them
                table = joined(data.steps, table, [second])
    return replay(data.steps, table, data.choices.missing_codes).table


def _heirs(names: Iterable[str], table: Table, shaping: Shaping) -> list[str]:
    """The table's columns for these names. One that a step has taken apart stands for its parts."""
    heirs, pivot = [], shaping.steps.pivot
    for name in names:
        known = match_names([name], table.columns).get(name)
        former = match_names([name], [*shaping.export.columns, *shaping.bundles.values()]).get(name)
        if known or not former:
            heirs.append(known or name)
        elif pivot and former == pivot.value:
            heirs += [test for test in pivot.units if test in table.columns]
        else:
            heirs += [part for part, whole in shaping.bundles.items() if whole == former]
    return heirs


def _patient_id(shaping: Shaping) -> str | None:
    """Only an id that the user named or a step relied on. Roles find any other for themselves."""
    steps = shaping.steps
    used = steps.turn or steps.fill or steps.redcap or steps.visits or steps.joins
    return steps.patient_id if used or shaping.options.patient_id else None


def _unless_idle(shaping: Shaping) -> Shaping | None:
    idle = not shaping.steps and replace(shaping.options, patient_id=None) == ShapeOptions()
    return None if idle else shaping
