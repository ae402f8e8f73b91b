"""From a workbook of any kind to the columns of one of its sheets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.data.read.cells.numbers import shown_decimal
from svmea_core.data.read.formats.sheet import Book, Failed, Sheet, Shown, address, named_sheet
from svmea_core.data.read.grid import Cells, Grid, as_text, as_texts, unique_names
from svmea_core.data.read.layout.header import SAMPLE_ROWS, edges_of, find_layout
from svmea_core.data.table import DecimalMark, ReadOptions


def read_workbook(book: Book, options: ReadOptions, all_text: bool = False) -> Grid:
    """The sheet named in the options, or else the largest one that is visible."""
    names = list(book.visible)
    shown = [name for name in names if book.visible[name]] or names
    padded = bool(options.as_typed) or options.as_typed_except is not None
    candidates = [named_sheet(options.sheet, names)] if options.sheet else shown
    loaded = ((name, book.load(name, padded)) for name in candidates)
    chosen, sheet = max(loaded, key=lambda pair: pair[1].cells.size)
    grid = _read_sheet(sheet, replace(options, sheet=chosen), all_text)
    others = [name for name in names if name != chosen and not options.sheet]
    notices = [f"Read the largest sheet, “{chosen}”, and not {listed(others)}."] if others else []
    return replace(grid, sheets=tuple(names), notices=(*notices, *grid.notices))


def _read_sheet(sheet: Sheet, options: ReadOptions, all_text: bool) -> Grid:
    cells = sheet.cells
    sample = cells[: SAMPLE_ROWS if cells.shape[1] < 1000 else 20].tolist()
    layout = find_layout([list(map(as_text, row)) for row in sample], options, sheet.merged)
    typed = edges_of([[cell if type(cell) is str else "" for cell in row] for row in sample])
    mark = options.decimal or shown_decimal(cell for row in typed for cell in row)
    options = replace(layout.options, decimal=mark or ".")
    names = unique_names(layout.header)[0]
    verbatim = options.untouched(names)
    for (row, column), text in sheet.padded.items():
        if row < len(cells) and column < len(names) and names[column] in verbatim:
            cells[row, column] = text
    notices = [*sheet.notices, *layout.notices, *_fill_merged(sheet, layout.start)]
    notices += _hidden(sheet, names, layout.start)
    columns: list[Cells] = []
    for position, (name, values) in enumerate(zip(names, cells[layout.start :].T, strict=True)):
        kinds = set(map(type, values[values != ""]))
        if Failed in kinds:
            notices.append(_errors(name, values, layout.start, position))
        if kinds <= {int, float} and not all_text and name not in verbatim:
            columns.append(np.where(values != "", values, np.nan).astype(float))
        else:
            exactly = name in verbatim and options.keep_empty_rows
            columns.append(_texts(values, mark or ".", exactly))
    return Grid(
        "a workbook",
        layout.header,
        columns,
        options,
        tuple(notices),
        laid_out=True,
        decimal_shown=bool(mark),
    )


def _texts(values: np.ndarray, decimal: DecimalMark, exactly: bool) -> Cells:
    """Cells that the workbook holds as numbers are marked, since their marks leave no doubt."""
    values, numbers = values.copy(), set()
    for row, value in enumerate(values.tolist()):
        if type(value) in (float, Shown):
            values[row] = as_text(value).replace(".", decimal)
            numbers.add(values[row])
        elif type(value) is bool:  # True equals 1
            values[row] = str(value).upper() if exactly else str(value)
        elif type(value) is Failed:
            values[row] = str(value) if exactly else ""
    return replace(as_texts(values, exactly=exactly), numbers=frozenset(numbers))


def _fill_merged(sheet: Sheet, start: int) -> list[str]:
    """A merged cell holds its value throughout, unless it is a caption that has its row alone."""
    cells = sheet.cells
    spans = [
        span
        for span in sheet.merged
        if start <= span.top < len(cells)
        and span.left < cells.shape[1]
        and cells[span.top, span.left] != ""
    ]
    filled = 0
    for top, left, bottom, right in sorted(spans, key=lambda span: span.left != span.right):
        if left == right or (cells[top] != "").sum() > 1:
            cells[top : bottom + 1, left : right + 1] = cells[top : top + 1, left : left + 1]
            filled += 1
    notice = f"Repeated the value of {counted(filled, 'merged cell')} in every cell it spans."
    return [notice] if filled else []


def _hidden(sheet: Sheet, names: Sequence[str], start: int) -> list[str]:
    notices, body = [], sheet.cells[start:]
    rows = _within(sheet.hidden_rows, start, len(sheet.cells))
    if rows := [row for row in rows if (sheet.cells[row] != "").any()]:
        notices.append(
            f"Read {counted(len(rows), 'row')} that the sheet hides or filters out (rows "
            f"{listed((str(row + 1) for row in rows), 5)}). Delete any that should not count."
        )
    columns = _within(sheet.hidden_columns, 0, len(names))
    if hidden := [names[column] for column in columns if (body[:, column] != "").any()]:
        notices.append(
            f"Read {counted(len(hidden), 'column')} that the sheet hides: {listed(hidden)}."
        )
    return notices


def _within(lines: Iterable[range], start: int, stop: int) -> list[int]:
    return [at for each in lines for at in range(max(each.start, start), min(each.stop, stop))]


def _errors(name: str, values: np.ndarray, start: int, column: int) -> str:
    rows = [row for row, value in enumerate(values) if type(value) is Failed]
    named = ", ".join(f"{values[row]} in {address(start + row, column)}" for row in rows[:3])
    more = ", …" if len(rows) > 3 else ""
    return f"“{name}”: {counted(len(rows), 'error cell')} without a value ({named}{more})."
