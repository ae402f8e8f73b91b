"""New patients, laid out as a model expects them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute
from svmea_core.data.names import counted, listed, match_names, unit_key
from svmea_core.data.read.cells import is_no_result, parse_results
from svmea_core.data.read.columns import label_keys
from svmea_core.data.table import (
    Column,
    Table,
    as_categories,
    as_numbers,
    categorical,
    without_codes,
    written,
)
from svmea_core.errors import InputError


class Conventions(Protocol):
    """How the table that a model learnt from was written."""

    @property
    def names(self) -> Iterable[str]:
        """Its columns."""

    @property
    def missing_codes(self) -> Mapping[str, tuple[float, ...]]: ...


def patient_columns(table: Table, names: Sequence[str], known: Conventions) -> dict[str, str]:
    """The name in the table of each of these attributes."""
    matched = match_names(table.columns, known.names)
    uses = Counter(matched.values())
    if twice := [name for name in names if uses[name] > 1 and name not in table.columns]:
        rivals = [column for column, name in matched.items() if name == twice[0]]
        raise InputError(f"{listed(rivals)} in “{table.name}” each mean “{twice[0]}”. Keep one.")
    columns = {name: column for column, name in matched.items()}
    columns |= {name: name for name in names if name in table.columns}
    if absent := [name for name in names if name not in columns]:
        raise InputError(
            f"“{table.name}” has no column {listed(absent)}, which the model needs. "
            "Add it, with empty cells where it was not measured."
        )
    return {name: columns[name] for name in names}


def as_in_study(
    table: Table,
    attributes: Sequence[Attribute],
    known: Conventions,
    fractions: Collection[str],
    optional: bool = False,
) -> Table:
    """The table with the numeric attributes as numbers on the study's scale.

    A note in place of a number is missing, so that it costs no other patient their result.
    `fractions` lie between 0 and 1 in the study, so 49% is 0.49. An `optional` attribute that has
    no column gets an empty one.
    """
    if optional:
        present = set(match_names(table.columns, known.names).values())
        absent = {each.name: np.nan for each in attributes if each.name not in present}
        table = replace(table, frame=table.frame.assign(**absent))
    columns = patient_columns(table, [attribute.name for attribute in attributes], known)
    changed, notices = {}, []
    for attribute in attributes:
        if attribute.categorical:
            continue
        name = columns[attribute.name]
        numbers, unit, notes = _numbers(table, name, attribute)
        if notes:
            cells = counted(int(table.frame[name].isin(notes).sum()), "cell")
            notices.append(f"“{name}”: {cells} of text read as missing ({listed(notes, 5)}).")
        if (
            unit == "%"
            and attribute.name in fractions
            and "%" not in attribute.name + attribute.unit
        ):
            numbers = numbers / 100
            notices.append(f"“{name}”: percentages read as fractions, as the study has them.")
        if numbers is not table.columns[name]:
            changed[name] = numbers
    frame = table.frame.assign(**changed)
    return replace(table, frame=frame, notices=(*table.notices, *notices))


def fractions_among(
    attributes: Sequence[Attribute], medians: np.ndarray, highest: np.ndarray
) -> set[str]:
    """Those that the study has between 0 and 1. A highest value may be unknown."""
    shares = (medians <= 1) & ~(highest > 1)
    return {each.name for each, share in zip(attributes, shares, strict=True) if share}


def patient_values(table: Table, attributes: Sequence[Attribute], known: Conventions) -> np.ndarray:
    """Every row of the table as values of these attributes, whatever the order of its columns.

    A category that the study never saw is missing.
    """
    columns = patient_columns(table, [attribute.name for attribute in attributes], known)
    values = np.empty((len(table.frame), len(attributes)))
    for position, attribute in enumerate(attributes):
        name, codes = columns[attribute.name], known.missing_codes.get(attribute.name, ())
        if attribute.categorical:
            labels = _labels(without_codes(table.columns[name], codes), table.units.get(name, ""))
            values[:, position] = _positions(labels, attribute)
            continue
        numbers, _, notes = _numbers(table, name, attribute)
        if notes:
            raise InputError(
                f"“{name}” should hold numbers but has {listed(notes, 5)}. "
                "Write a number there, or leave the cell empty."
            )
        values[:, position] = without_codes(numbers, codes)
    return values


def unknown_labels(
    table: Table, attributes: Sequence[Attribute], known: Conventions, values: np.ndarray
) -> np.ndarray:
    """Where one of the `patient_values` is missing because the study has no such category."""
    columns = patient_columns(table, [attribute.name for attribute in attributes], known)
    unknown = np.zeros(values.shape, bool)
    for index, attribute in enumerate(attributes):
        if attribute.categorical:
            codes = known.missing_codes.get(attribute.name, ())
            cells = as_numbers(without_codes(table.columns[columns[attribute.name]], codes))
            unknown[:, index] = np.isnan(values[:, index]) & ~np.isnan(cells)
    return unknown


def _numbers(table: Table, name: str, attribute: Attribute) -> tuple[np.ndarray, str, list[str]]:
    """A column's numbers, the unit in its cells, and its texts that are no result.

    A few rows may be all bounds or notes, and then the reader took them for labels.
    """
    column, unit, notes = table.columns[name], table.units.get(name, ""), []
    units = {unit}
    if isinstance(column, pd.Categorical):
        texts = column.categories.tolist()
        found = parse_results(texts, table.options.decimal or ".")
        usable = np.isfinite(found.numbers)
        notes = [t for t, ok in zip(texts, usable, strict=True) if not (ok or is_no_result(t))]
        column = np.append(np.where(usable, found.numbers, np.nan), np.nan)[column.codes]
        units = {each for each, ok in zip(found.units, usable, strict=True) if ok}
        unit = min(units, default="")
    units = (units | {attribute.unit}) - {""}
    if len(set(map(unit_key, units))) > 1:
        raise InputError(
            f"“{name}” comes in the units {listed(sorted(units))} here and in the study. "
            "Convert it to the study's unit."
        )
    return column, unit, notes


def _labels(column: Column, unit: str) -> pd.Categorical:
    labels = as_categories(column)
    return categorical(labels.codes, [f"{n} {unit}" for n in labels.categories]) if unit else labels


def _positions(labels: pd.Categorical, attribute: Attribute) -> np.ndarray:
    """Each label's category: the one spelt the same, else alike, else the same number."""
    known, given = list(attribute.categories), labels.categories.tolist()
    positions = []
    for label in given:
        *keys, key = label_keys([*known, label])
        for wanted, among in [(label, known), (key, keys), (_plain(label), map(_plain, known))]:
            if len(fits := [at for at, each in enumerate(among) if each == wanted]) == 1:
                break
        positions.append(fits[0] if len(fits) == 1 else np.nan)
    return np.array([*positions, np.nan], dtype=float)[labels.codes]


def _plain(label: str) -> str:
    """One spelling for "+1", "01" and "1.0"."""
    try:
        return written(float(label))
    except ValueError:
        return label
