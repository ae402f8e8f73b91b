"""New patients, laid out as a model expects them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute
from svmea_core.data.names import listed, match_names, unit_key
from svmea_core.data.read.cells import is_no_result, parse_results
from svmea_core.data.read.columns import label_keys
from svmea_core.data.table import Column, Table, as_categories, categorical, without_codes, written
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
        else:
            values[:, position] = without_codes(_numbers(table, name, attribute), codes)
    return values


def _numbers(table: Table, name: str, attribute: Attribute) -> np.ndarray:
    """A few rows may be all bounds or notes, and then the reader took them for labels."""
    column, units = table.columns[name], {table.units.get(name, "")}
    if isinstance(column, pd.Categorical):
        texts = column.categories.tolist()
        found = parse_results(texts, table.options.decimal or ".")
        strange = [text for text, n in zip(texts, found.numbers, strict=True) if not np.isfinite(n)]
        if unreadable := [text for text in strange if not is_no_result(text)]:
            raise InputError(
                f"“{name}” should hold numbers but has {listed(unreadable, 5)}. "
                "Write a number there, or leave the cell empty."
            )
        column, units = np.append(found.numbers, np.nan)[column.codes], set(found.units)
    units = (units | {attribute.unit}) - {""}
    if len(set(map(unit_key, units))) > 1:
        raise InputError(
            f"“{name}” comes in the units {listed(sorted(units))} here and in the study. "
            "Convert it to the study's unit."
        )
    return column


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
