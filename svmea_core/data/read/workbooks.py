"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from svmea_core.data.names import listed, match_names
from svmea_core.data.read.cells import guess_decimal
from svmea_core.data.read.grid import (
    MOST_BYTES,
    SPARE_ROWS,
    Cells,
    Grid,
    as_text,
    as_texts,
    check_shape,
    unique_names,
)
from svmea_core.data.read.layout import SAMPLE_ROWS, edges_of, find_layout
from svmea_core.data.table import DecimalMark, ReadOptions
from svmea_core.errors import InputError

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_ROOMY_CELLS = MOST_BYTES // 16


def read_workbook(raw: bytes, options: ReadOptions, all_text: bool = False) -> Grid:
    """The sheet named in the options, or else the largest one."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if options.sheet:
        shown = list(match_names([options.sheet], names).values())
        if not shown:
            raise InputError(f"There is no sheet “{options.sheet}”. Choose from {listed(names)}.")
    loaded = (
        book.get_sheet_by_name(name, load_merged_cells=b"mimetype" not in raw[:99])
        for name in shown
    )
    sheet = max(loaded, key=lambda sheet: sheet.height * sheet.width)
    grid = _read_sheet(sheet, replace(options, sheet=sheet.name), all_text)
    others = [name for name in names if name != sheet.name and not options.sheet]
    chosen = (
        [f"Read the largest sheet, “{sheet.name}”, and not {listed(others)}."] if others else []
    )
    return replace(grid, sheets=tuple(names), notices=(*chosen, *grid.notices))


def check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as one rectangle, so a stray cell in a far corner would take all memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            rows, columns = _extent(_DIMENSION.findall(xml[:4000]))
            if not 1 < rows * columns <= _ROOMY_CELLS:
                check_shape(*_extent(_FILLED_CELL.findall(xml)), SPARE_ROWS)


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in cells), default=0), columns


def _read_sheet(sheet: CalamineSheet, options: ReadOptions, all_text: bool) -> Grid:
    check_shape(sheet.height, sheet.width, SPARE_ROWS)
    rows = sheet.to_python(skip_empty_area=False) if sheet.height else []
    sample = rows[: SAMPLE_ROWS if sheet.width < 1000 else 20]
    layout = find_layout([[as_text(cell) for cell in row] for row in sample], options)
    typed = edges_of([[c if isinstance(c, str) else "" for c in row] for row in sample])
    decimal = options.decimal or guess_decimal((cell for row in typed for cell in row), "")
    cells = np.array(rows, dtype=object)
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            inside = layout.start <= top < len(cells) and left < cells.shape[1]
            if inside and (left == right or (cells[top] != "").sum() > 1):
                cells[top : bottom + 1, left : right + 1] = cells[top, left]
    body = cells[layout.start :]
    verbatim = options.untouched(unique_names(layout.header)[0])
    columns = [
        _cells(values, decimal, all_text or name in verbatim)
        for name, values in zip(unique_names(layout.header)[0], body.T, strict=True)
    ]
    options = replace(layout.options, decimal=decimal)
    return Grid("a workbook", layout.header, columns, options, layout.notices, laid_out=True)


def _cells(values: np.ndarray, decimal: DecimalMark, as_typed: bool) -> Cells:
    filled = values != ""
    if not as_typed and set(map(type, values[filled])) <= {int, float}:
        return np.where(filled, values, np.nan).astype(float)
    return as_texts(values, decimal)
