"""From a file's bytes to a table of numbers and labels, with a notice for every change."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, find_name, listed
from svmea_core.data.read.cells import is_number
from svmea_core.data.read.cells.blanks import DASHES
from svmea_core.data.read.cells.marks import Reading
from svmea_core.data.read.columns import as_typed, typed
from svmea_core.data.read.dialect import ASSUMED, assumed_encoding
from svmea_core.data.read.formats import grid_of
from svmea_core.data.read.formats.container import contents_of
from svmea_core.data.read.formats.frames import frame_grid
from svmea_core.data.read.grid import Cells, Grid, Texts, check_shape, unique_names
from svmea_core.data.read.labels import coded
from svmea_core.data.read.typed import Context, Typed
from svmea_core.data.table import ReadOptions, Table, categorical
from svmea_core.errors import InputError

ANSWERS = ("thousands", "decimals", "label", "no", "missing")


def read_table(raw: bytes, name: str, options: ReadOptions | None = None) -> Table:
    """Read a table of patients in any format. Nothing touches the disk."""
    options = options or ReadOptions()
    contents = contents_of(raw, options.encoding)
    del raw  # each form of a large file is freed as soon as the next exists
    grid = grid_of(contents, options)
    del contents
    return _table(grid, name, options)


def frame_table(frame: pd.DataFrame, options: ReadOptions | None = None) -> Table:
    """A copy of a data frame as a table, with every row and without the index."""
    options = options or ReadOptions()
    return _table(frame_grid(frame, "a data frame", options), "data frame", options)


def _table(grid: Grid, title: str, given: ReadOptions) -> Table:
    """The grid is emptied on the way, so that its numbers are never held twice."""
    rows = len(grid.columns[0]) if grid.columns else 0
    check_shape(rows, len(grid.columns))
    names, repeated = unique_names(grid.header)
    notices = [*_encoding_notice(grid, given), *grid.notices]
    if repeated:
        notices.append(f"Repeated column names had their position added: {listed(repeated)}.")
    found, as_written = _typed_columns(grid, names, given) if rows else ({}, {})
    if not found:
        raise InputError("The file has no rows under its header. Add one row for each patient.")
    questions = tuple(each.question for each in found.values() if each.question)
    for name, each in found.items():
        asked = [each.question.text] if each.question else []
        notices += [f"“{name}”: {change}" for change in (*each.changes, *asked)]
    if dropped := len(names) - len(found):
        notices.append(f"Dropped {counted(dropped, 'unnamed empty column')}.")
    answers = {name: each.answer for name, each in found.items() if each.answer}
    answers |= {question.column: question.answers[0][0] for question in questions}
    options = replace(grid.options, answers=tuple((answers | given.answers_for(names)).items()))
    units = {name: each.unit for name, each in found.items() if each.unit}
    frame = _frame({name: found.pop(name).column for name in list(found)}, rows)
    return Table(
        title,
        frame,
        tuple(notices),
        options,
        grid.format,
        grid.sheets,
        units,
        questions=questions,
        as_written=as_written,
    )


def _typed_columns(
    grid: Grid, names: list[str], given: ReadOptions
) -> tuple[dict[str, Typed], dict[str, pd.Categorical]]:
    """Each column that has a name or a value, and the texts of those that typing changed."""
    options, found, as_written = grid.options, {}, {}
    verbatim, answers = options.untouched(names), _checked_answers(given, names)
    shown: Reading = "firm" if options.keep_empty_rows else "shown"
    context = Context(
        mark="given" if given.decimal else shown if grid.decimal_shown else "assumed",
        gaps=_gap_markers(grid),
        by_hand=grid.laid_out,
        new_patients=options.keep_empty_rows,
    )
    # Among new patients without a header, an empty column is a test that none of them had.
    numbered = options.header_rows == 0 and options.keep_empty_rows
    for name, header in zip(names, grid.header, strict=True):
        cells = grid.columns.pop(0)
        own = replace(context, answer=answers[name]) if name in answers else context
        each = (
            as_typed(cells) if name in verbatim else typed(name, cells, options.decimal or ".", own)
        )
        if header or numbered or _has_values(each.column):
            found[name] = each
            if isinstance(cells, Texts) and (each.changes or each.question or "-" in cells.texts):
                texts = coded(cells, cells.texts)
                as_written[name] = categorical(texts.codes, texts.texts)
    return found, as_written


def _checked_answers(given: ReadOptions, names: list[str]) -> dict[str, str]:
    """A file of new patients need not have every column that the study had."""
    for column, answer in given.answers:
        if answer not in ANSWERS:
            raise InputError(
                f"“{column}” cannot be read as “{answer}”. Choose from {listed(ANSWERS)}."
            )
        if not given.keep_empty_rows:
            find_name(column, names, "column")
    return given.answers_for(names)


def _gap_markers(grid: Grid) -> frozenset[str]:
    """A dash or NA means missing in this file if it stands among numbers, or in many columns."""
    uses: Counter[str] = Counter()
    for cells in grid.columns:
        if isinstance(cells, Texts) and (held := [m for m in (*DASHES, "NA") if m in cells.texts]):
            uses.update(dict.fromkeys(held, 3 if sum(map(is_number, cells.texts[:20])) > 2 else 1))
    return grid.gaps | {marker for marker, count in uses.items() if count >= 3}


def _encoding_notice(grid: Grid, given: ReadOptions) -> list[str]:
    if given.encoding or grid.options.encoding != ASSUMED:
        return []
    texts = (cells.texts for cells in grid.columns if isinstance(cells, Texts))
    return assumed_encoding(chain(grid.header, *texts))


def _frame(columns: dict[str, Cells], rows: int) -> pd.DataFrame:
    """Numbers share one block, and equal sets of labels one type: 10,000 of either are slow."""
    kind = cache(lambda *labels: pd.CategoricalDtype(pd.Index(labels, dtype="str")))
    order = list(columns)
    labels = {
        name: pd.Categorical.from_codes(column.codes, dtype=kind(*column.texts), validate=False)
        for name, column in columns.items()
        if isinstance(column, Texts)
    }
    numeric = [name for name in order if name not in labels]
    values = np.empty((len(numeric), rows))
    for position, name in enumerate(numeric):
        values[position] = np.asarray(columns.pop(name))
    parts = [pd.DataFrame(values.T, columns=numeric, copy=False), pd.DataFrame(labels)]
    return pd.concat([part for part in parts if part.shape[1]], axis="columns")[order]


def _has_values(column: Cells) -> bool:
    return bool(column.texts) if isinstance(column, Texts) else not np.isnan(column).all()
