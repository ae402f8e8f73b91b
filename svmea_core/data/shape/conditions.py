"""Conditions on a patient, such as `CRP >= 50 or PCT > 0.5`, and which rows meet them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from svmea_core.data.names import listed, match_names
from svmea_core.data.read.cells import is_no_result, parse_results
from svmea_core.data.read.columns import label_keys
from svmea_core.data.shape.dates import days_of
from svmea_core.data.table import Column, as_categories, written
from svmea_core.errors import InputError

Sign = Literal[">", ">=", "<", "<=", "=", "!=", "is measured", "is missing"]
PRESENCE: tuple[Sign, ...] = ("is measured", "is missing")
EQUALITY: tuple[Sign, ...] = ("=", "!=")
KEYWORDS = ("and", "or", "is", "not", "measured", "missing")

_COMPARE = {
    ">": np.greater,
    ">=": np.greater_equal,
    "<": np.less,
    "<=": np.less_equal,
    "=": np.equal,
    "!=": np.not_equal,
}
_PLAIN = re.compile(r"[^\W\d_][\w+./%-]*(?: [\w+./%-]+)*")
_UNKNOWN = 0.5  # between not met and met, so that "and" is the minimum and "or" the maximum


@dataclass(frozen=True)
class Comparison:
    column: str
    sign: Sign
    value: float | str = ""  # a number, a label or an ISO date; unused by PRESENCE

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def __str__(self) -> str:
        if self.sign in PRESENCE:
            return f"{_quoted(self.column)} {self.sign}"
        value = self.value if isinstance(self.value, str) else written(self.value)
        value = _quoted(value) if value is self.value and self.sign in EQUALITY else value
        return f"{_quoted(self.column)} {self.sign} {value}"


@dataclass(frozen=True)
class Junction:
    word: Literal["and", "or"]
    parts: tuple[Comparison | Junction, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it needs, each once."""
        return tuple(dict.fromkeys(name for part in self.parts for name in part.columns))

    def __str__(self) -> str:
        parts = (f"({part})" if isinstance(part, Junction) else str(part) for part in self.parts)
        return f" {self.word} ".join(parts)


type Condition = Comparison | Junction


def met(condition: Condition, columns: Mapping[str, Column], day_first: bool = True) -> np.ndarray:
    """For each row 1 if it meets the condition, 0 if not, and NaN if a gap leaves that open.

    A gap that cannot change the answer does not: a CRP of 80 meets `CRP >= 50 or PCT > 0.5`
    without a PCT. Names and labels match whatever their letter case and spacing. `day_first`
    decides for dates that can be read both ways.
    """
    names = match_names(condition.columns, columns)
    if absent := [name for name in condition.columns if name not in names]:
        raise InputError(f"The table has no column {listed(absent)}, which “{condition}” needs.")
    truth = _truth(condition, {name: columns[found] for name, found in names.items()}, day_first)
    return np.where(truth == _UNKNOWN, np.nan, truth)


def same_labels(label: str, labels: list[str]) -> list[str]:
    """The labels that this one means: itself if it is there, else its other spellings."""
    if label in labels:
        return [label]
    *keys, key = label_keys([*labels, label])
    return [known for known, its in zip(labels, keys, strict=True) if its == key]


def _truth(condition: Condition, columns: Mapping[str, Column], day_first: bool) -> np.ndarray:
    if isinstance(condition, Junction):
        combine = np.minimum if condition.word == "and" else np.maximum
        return combine.reduce([_truth(part, columns, day_first) for part in condition.parts])
    column = columns[condition.column]
    if condition.sign in PRESENCE:
        return (pd.isna(column) == (condition.sign == "is missing")).astype(float)
    if isinstance(condition.value, str) and condition.sign in EQUALITY:
        labels = as_categories(column)
        equal = labels.isin(same_labels(condition.value, labels.categories.tolist()))
        return np.where(labels.codes < 0, _UNKNOWN, equal == (condition.sign == "="))
    if isinstance(value := condition.value, str):
        numbers = np.floor(days_of(column, condition.column, day_first))
        value = float(np.datetime64(value, "D").astype(int))
    else:
        numbers = _numbers(condition, column)
    return np.where(np.isnan(numbers), _UNKNOWN, _COMPARE[condition.sign](numbers, value))


def _numbers(condition: Comparison, column: Column) -> np.ndarray:
    """A few rows may be all bounds or notes, and then the reader took them for labels."""
    if isinstance(column, np.ndarray):
        return column
    texts = [text.strip() for text in column.categories]
    numbers = parse_results(texts, ".").numbers
    unread = [text for text, number in zip(texts, numbers, strict=True) if np.isnan(number)]
    if words := [text for text in unread if not is_no_result(text)]:
        raise InputError(
            f"“{condition}” needs numbers, but “{condition.column}” holds {listed(words, 3)}."
        )
    return np.append(numbers, np.nan)[column.codes]


def _quoted(text: str) -> str:
    plain = _PLAIN.fullmatch(text) and not set(KEYWORDS) & set(re.split(r"\W", text.lower()))
    return text if plain else '"{}"'.format(text.replace('"', '""'))
