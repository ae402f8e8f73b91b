"""Excel's xls, from before 2007."""

import io
from collections.abc import Iterator
from typing import Any

lazy import xlrd

from svmea_core.data.read.formats.sheet import Book, Failed, Sheet, format_kind, rectangle, shown
from svmea_core.data.read.grid import Span


def open_book(raw: bytes) -> Book:
    book = xlrd.open_workbook(
        file_contents=raw, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    codes = {key: format.format_str or "" for key, format in book.format_map.items()}
    formats = [codes.get(style.format_key, "") for style in book.xf_list]

    def value(cell: Any) -> object:
        match cell.ctype:
            case xlrd.XL_CELL_ERROR:
                return Failed(xlrd.error_text_from_code.get(cell.value, "#N/A"))
            case xlrd.XL_CELL_BOOLEAN:
                return bool(cell.value)
            case xlrd.XL_CELL_DATE if 0 <= cell.value < 2_958_466:  # up to the year 9999
                moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
                return (
                    moment.time() if cell.value < 1 else moment if cell.value % 1 else moment.date()
                )
        return (
            shown(cell.value, formats[cell.xf_index])
            if kind(cell) in ("percent", "code")
            else cell.value
        )

    def kind(cell: Any) -> str:
        return format_kind(formats[cell.xf_index]) if cell.ctype == xlrd.XL_CELL_NUMBER else ""

    def load(name: str, padded: bool) -> Sheet:
        sheet = book.sheet_by_name(name)
        cells, notices = rectangle((*place, value(cell)) for place, cell in _filled(sheet))
        return Sheet(
            cells,
            [Span(top, left, below - 1, past - 1) for top, below, left, past in sheet.merged_cells],
            _hidden(sheet.rowinfo_map),
            _hidden(sheet.colinfo_map),
            notices,
            {
                place: shown(cell.value, formats[cell.xf_index])
                for place, cell in (_filled(sheet) if padded else ())
                if kind(cell) == "padded"
            },
        )

    return Book({sheet.name: sheet.visibility == 0 for sheet in book.sheets()}, load)


def _filled(sheet: Any) -> Iterator[tuple[tuple[int, int], Any]]:
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.value != "":
                yield (row, column), cell


def _hidden(lines: dict[int, Any]) -> list[range]:
    return [range(at, at + 1) for at, line in sorted(lines.items()) if line.hidden]
