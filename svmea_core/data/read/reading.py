"""From a file's bytes to a table of numbers and labels, with a notice for every change."""

from functools import cache

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, listed
from svmea_core.data.read.columns import as_typed, typed
from svmea_core.data.read.formats import read_grid
from svmea_core.data.read.grid import Cells, Grid, Texts, check_shape, unique_names
from svmea_core.data.read.typed_files import frame_grid
from svmea_core.data.table import ReadOptions, Table
from svmea_core.errors import InputError


def read_table(raw: bytes, name: str, options: ReadOptions | None = None) -> Table:
    """Read a table of patients in any format. Nothing touches the disk."""
    grid = read_grid(raw, options or ReadOptions())
    del raw  # up to 200 MB, which need not be held beside two copies of the numbers
    return _table(grid, name)


def frame_table(frame: pd.DataFrame, options: ReadOptions | None = None) -> Table:
    """A copy of a data frame as a table, with every row and without the index."""
    return _table(frame_grid(frame, "a data frame", options or ReadOptions()), "data frame")


def _table(grid: Grid, name: str) -> Table:
    rows = len(grid.columns[0]) if grid.columns else 0
    check_shape(rows, len(grid.columns))
    names, repeated = unique_names(grid.header)
    notices, columns, units = list(grid.notices), {}, {}
    decimal, new_patients = grid.options.decimal or ".", grid.options.keep_empty_rows
    if repeated:
        notices.append(f"Repeated column names had their position added: {listed(repeated)}.")
    # Among new patients without a header, an empty column is a test that none of them had.
    numbered = grid.options.header_rows == 0 and new_patients
    verbatim = grid.options.untouched(names)
    for column, given, cells in zip(names, grid.header, grid.columns, strict=True):
        untouched = column in verbatim
        found = as_typed(cells) if untouched else typed(column, cells, decimal, new_patients)
        if given or numbered or _has_values(found.column):
            columns[column] = found.column
            notices += [f"“{column}”: {change}" for change in found.changes]
        if found.unit:
            units[column] = found.unit
    if not rows or not columns:
        raise InputError("The file has no rows under its header. Add one row for each patient.")
    if dropped := len(names) - len(columns):
        notices.append(f"Dropped {counted(dropped, 'unnamed empty column')}.")
    frame = _frame(columns)
    return Table(name, frame, tuple(notices), grid.options, grid.format, grid.sheets, units)


def _frame(columns: dict[str, Cells]) -> pd.DataFrame:
    """Numbers share one block, and equal sets of labels one type: 10,000 of either are slow."""
    kind = cache(lambda *labels: pd.CategoricalDtype(pd.Index(labels, dtype="str")))
    labels = {
        name: pd.Categorical.from_codes(column.codes, dtype=kind(*column.texts), validate=False)
        for name, column in columns.items()
        if isinstance(column, Texts)
    }
    numbers = {name: column for name, column in columns.items() if name not in labels}
    values = np.array(list(numbers.values())).T if numbers else None
    parts = [pd.DataFrame(values, columns=list(numbers), copy=False), pd.DataFrame(labels)]
    return pd.concat([part for part in parts if part.shape[1]], axis="columns")[list(columns)]


def _has_values(column: Cells) -> bool:
    return bool(column.texts) if isinstance(column, Texts) else not np.isnan(column).all()
