"""Exports that are laid out another way: patients in columns, or an id written only once."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from svmea_core.data.names import listed, names_diagnosis, names_identifier, words_of
from svmea_core.data.patients import written_once
from svmea_core.data.read.cells import is_no_result, is_number
from svmea_core.data.read.grid import check_shape, unique_names
from svmea_core.data.shape.sheet import Sheet, cells_as_written, tidied_labels, typed_anew
from svmea_core.data.shape.visits import like
from svmea_core.data.table import Column, Table, as_categories, as_numbers, written

FEWEST_COLUMNS = 10
MOST_ANNOTATIONS = 8  # columns such as a gene's symbol, between its name and the first patient
TURNED_ID = "Patient id"

_ATTRIBUTE_HEADER = re.compile(
    r"(genes?|probe(set)?|metabolites?|features?|proteins?|compounds?|analytes?|variables?"
    r"|attributes?|parameters?|markers?|transcripts?|otu|taxon|mirna)( ?(id|name|symbol))?|id ref"
)


def patients_in_columns(table: Table, ids: set[str]) -> bool:
    """Whether the first column names attributes. `ids` are those of the tables to join.

    In such a table the words lie in a row, not in a column, or its header says so.
    """
    first, *names = table.columns
    labels = table.columns[first]
    if len(names) < FEWEST_COLUMNS or isinstance(labels, np.ndarray):
        return False
    if len(labels.categories) < max(2, 0.8 * len(labels)):
        return False
    if 2 * len(ids.intersection(name.lower() for name in names)) > min(len(names), len(ids)):
        return True
    names = names[MOST_ANNOTATIONS // 2 :][:: 1 + len(names) // 200]
    ends = np.unique(np.r_[: min(50, len(labels)), max(len(labels) - 50, 0) : len(labels)])
    cells = np.array([_texts(cells_as_written(table, name)[ends]) for name in names]).T
    words = np.vectorize(_is_word, otypes=[bool])(cells)
    if (words.mean(axis=0) > 0.8).any():
        return False
    for label, row, worded in zip(_texts(labels[ends]), cells, words, strict=True):
        classes = 2 <= len(set(row) - {""}) <= min(10, len(row) / 3)
        if classes and label and (worded.mean() > 0.8 or names_diagnosis(label)):
            return True
    named = any(names_diagnosis(name) for name in table.columns)
    return bool(_ATTRIBUTE_HEADER.fullmatch(words_of(first))) and not named


def turn(sheet: Sheet) -> None:
    """Each column becomes a patient's row, with its header as the id."""
    table, (first, *names) = sheet.table, sheet.columns
    notes = [name for name in names[:MOST_ANNOTATIONS] if _annotates(table, name, names[-1])]
    names = [name for name in names if name not in notes]
    check_shape(len(names), len(sheet) + 1)
    numbers = np.full((len(sheet), len(names)), np.nan)
    texts = np.full(numbers.shape, "", object)
    for at, name in enumerate(names):
        if isinstance(column := table.columns[name], np.ndarray):
            numbers[:, at] = column
        gaps = np.isnan(numbers[:, at])
        texts[gaps, at] = _texts(cells_as_written(table, name)[gaps])
    attributes = unique_names([TURNED_ID, *_texts(cells_as_written(table, first))])[0]
    columns: dict[str, Column] = {TURNED_ID: pd.Categorical(pd.array(names, "str"))}
    units, notices, decimal = {}, [], table.options.decimal or "."
    for name, values, cells in zip(attributes[1:], numbers, texts, strict=True):
        columns[name] = values
        if cells.any():
            known = ~np.isnan(values)
            cells[known] = [written(value).replace(".", decimal) for value in values[known]]
            columns[name], units[name], changes = typed_anew(table, name, cells)
            notices += changes
    sheet.table = replace(table, units={}, questions=())
    sheet.unsay(table.columns)
    sheet.say(*notices)
    sheet.put(columns, units)
    sheet.patient_id = TURNED_ID
    if notes:
        sheet.say(f"Left out, as they describe attributes and not patients: {listed(notes)}.")


def heading_columns(table: Table, patient_id: str | None) -> tuple[str, ...]:
    """A patient id that stands in each patient's first row only, and the columns that do so too."""
    names = [patient_id] if patient_id else filter(names_identifier, list(table.columns)[:3])
    name = next((name for name in names if written_once(table, name)), None)
    if name is None:
        return ()
    heads = np.asarray(pd.notna(table.columns[name]))
    filled = {other: np.asarray(pd.notna(column)) for other, column in table.columns.items()}
    alike = (n for n, rows in filled.items() if rows[heads].any() and not rows[~heads].any())
    return tuple(dict.fromkeys([name, *alike]))


def fill_down(sheet: Sheet, names: tuple[str, ...]) -> None:
    """Give every row the values of the row that names its patient. The id comes first."""
    rows = np.arange(len(sheet))
    head = np.maximum.accumulate(np.where(pd.notna(sheet.columns[names[0]]), rows, 0))
    filled = {}
    for name in filter(sheet.columns.__contains__, names):
        values = as_numbers(sheet.columns[name])
        filled[name] = like(sheet.columns[name], np.where(np.isnan(values), values[head], values))
    sheet.put(sheet.columns | filled)
    sheet.patient_id = names[0]


def _texts(column: Column) -> np.ndarray:
    return as_categories(tidied_labels(column)).to_numpy(object, na_value="")


def _is_word(text: str) -> bool:
    return not (is_number(text) or is_no_result(text))


def _annotates(table: Table, name: str, patient: str) -> bool:
    """Words where a patient's column has numbers."""
    if isinstance(table.columns[name], np.ndarray):
        return False
    own, theirs = (_texts(cells_as_written(table, n)[:200]) for n in (name, patient))
    worded = [_is_word(text) for text, other in zip(own, theirs, strict=True) if is_number(other)]
    return 2 * sum(worded) > len(worded)
