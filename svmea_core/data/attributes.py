"""A column that predicts, as an attribute and its numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute
from svmea_core.data.guessing import MOST_CATEGORIES
from svmea_core.data.names import listed, unit_of
from svmea_core.data.read.cells import parse_results
from svmea_core.data.roles import Choices, chosen_column
from svmea_core.data.table import Table, as_categories, as_numbers
from svmea_core.errors import InputError

MOST_DECIMALS = 6


def attribute_of(table: Table, choices: Choices, name: str) -> tuple[Attribute, np.ndarray]:
    column = chosen_column(table, choices, name)
    if choices.roles[name] == "numeric":
        values = column if isinstance(column, np.ndarray) else _numbers(table, name, column)
        unit = unit_of(name) or table.units.get(name, "")
        return Attribute(name, unit=unit), values
    labels = as_categories(column)
    if len(labels.categories) > MOST_CATEGORIES:
        raise InputError(
            f"“{name}” has {len(labels.categories):,} different values, and a categorical "
            f"attribute may have {MOST_CATEGORIES}. Give it another role."
        )
    attribute = Attribute(name, categories=tuple(labels.categories))
    return attribute, as_numbers(labels)


def _numbers(table: Table, name: str, column: pd.Categorical) -> np.ndarray:
    """Labels that the user says are numbers. The rest of them are missing."""
    found = parse_results(column.categories.tolist(), table.options.decimal or ".")
    numbers = np.where(np.isinf(found.numbers), np.nan, found.numbers)
    if np.isnan(numbers).all():
        raise InputError(f"“{name}” holds text. Make it categorical, or ignore it.")
    if len(units := sorted(set(found.units) - {""})) > 1:
        raise InputError(f"“{name}” mixes the units {listed(units)}. Convert it, or ignore it.")
    return np.append(numbers, np.nan)[column.codes]


def recorded_decimals(columns: Sequence[np.ndarray]) -> list[int]:
    """The decimals that each column was recorded with, up to four significant digits."""
    sample = np.zeros((len(columns), min(len(columns[0]), 2000)))
    for row, column in zip(sample, columns, strict=True):
        ordered = np.sort(column[~np.isnan(column)])  # so that the rows' order changes nothing
        recorded = ordered[:: max(-(-len(ordered) // len(row)), 1)]
        row[: len(recorded)] = recorded
    logs = np.log10(np.abs(sample), out=np.zeros_like(sample), where=sample != 0)
    typical = logs.sum(axis=1) / np.maximum(np.count_nonzero(sample, axis=1), 1)
    decimals = np.maximum(1, 3 - np.floor(typical)).astype(int)
    for digits in range(MOST_DECIMALS):
        decimals[(digits < decimals) & (sample.round(digits) == sample).all(axis=1)] = digits
    return decimals.tolist()
