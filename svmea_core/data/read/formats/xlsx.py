"""Excel's xlsx and xlsb. calamine reads the values; formats and hidden lines come from the XML."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from svmea_core.data.names import counted
from svmea_core.data.read.formats.sheet import Book, Failed, Sheet, format_kind, shown, strays
from svmea_core.data.read.grid import SPARE_ROWS, Span, check_shape

_BUILT_IN = {"2": "0.00", "9": "0%", "10": "0.00%"}
_CELL = rb"<(?:\w+:)?c\s"
_PLACE = rb'(?=[^>]*?\br="([A-Z]+)(\d+)")'
_FILLED = re.compile(_CELL + _PLACE + rb"[^>]*(?<!/)>(?!</).*?</(?:\w+:)?c>", re.DOTALL)
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col)\s(?=[^>]*\bhidden="(?:1|true)")([^>]*)>')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_CELL_BYTES = 15  # the least that a filled cell takes in the XML


def open_book(raw: bytes) -> Book:
    archive = zipfile.ZipFile(io.BytesIO(raw))
    whole = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    paths, formats = _sheet_paths(archive), _formats(archive)

    def load(name: str, padded: bool) -> Sheet:
        xml = archive.read(paths[name]) if name in paths else b""  # xlsb has none
        trimmed, notices = _without_strays(xml)
        book = _with_member(archive, paths[name], trimmed) if notices else whole
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        check_shape(sheet.height, sheet.width, SPARE_ROWS)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.height else []
        cells = np.array(rows, dtype=object, ndmin=2)
        if not xml or b't="e"' in xml:
            cells = np.asarray(np.frompyfunc(_error_as_text, 1, 1)(cells))
        if count := len(_uncalculated(xml)):
            notices.append(
                f"Read {counted(count, 'formula')} without a saved result as missing. Open the "
                "workbook in a spreadsheet program and save it again."
            )
        for place, code in _formatted(xml, cells, formats, ("percent", "code")):
            cells[place] = shown(cells[place], code)
        pads = _formatted(xml, cells, formats, ("padded",) if padded else ())
        return Sheet(
            cells,
            [Span(*first, *last) for first, last in sheet.merged_cell_ranges],
            *_hidden(xml),
            notices,
            {place: shown(cells[place], code) for place, code in pads},
        )

    sheets = [sheet for sheet in whole.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return Book({sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}, load)


def _elements(archive: zipfile.ZipFile, member: str, path: str) -> list[ElementTree.Element]:
    if member not in archive.namelist():
        return []
    return ElementTree.fromstring(archive.read(member)).findall(path)


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "*")
    targets = {
        link.attrib["Id"]: re.sub("^/?(xl/)?", "xl/", link.attrib["Target"]) for link in links
    }
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*")
        for key, link in sheet.items()
        if key.endswith("}id") and targets.get(link) in archive.namelist()
    }


def _formats(archive: zipfile.ZipFile) -> list[str]:
    """The number format of each style."""
    custom = _elements(archive, "xl/styles.xml", "{*}numFmts/*")
    codes = _BUILT_IN | {each.attrib["numFmtId"]: each.get("formatCode", "") for each in custom}
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/*")
    return [codes.get(style.get("numFmtId", ""), "") for style in styles]


def _formatted(
    xml: bytes, cells: np.ndarray, formats: list[str], kinds: tuple[str, ...]
) -> Iterator[tuple[tuple[int, int], str]]:
    """The place and format of each number that has a format of these kinds."""
    styles = b"|".join(b"%d" % at for at, code in enumerate(formats) if format_kind(code) in kinds)
    found = re.findall(_CELL + rb'(?=[^>]*?\bs="(%b)")' % styles + _PLACE, xml) if styles else []
    for style, letters, number in found:
        row, column = int(number) - 1, _column(letters)
        if (
            row < len(cells)
            and column < cells.shape[1]
            and type(cells[row, column]) in (int, float)
        ):
            yield (row, column), formats[int(style)]


def _without_strays(xml: bytes) -> tuple[bytes, list[str]]:
    """Cells are only listed if the sheet's rectangle may be much larger than its contents."""
    if stated := _DIMENSION.search(xml, 0, 4000):
        last = re.match(rb'<row r="(\d+)', xml[xml.rfind(b"<row ") :][:30])
        height = max(int(stated[2]), int(last[1]) if last else 0)
        if height * (_column(stated[1]) + 1) * _CELL_BYTES <= len(xml):
            return xml, []
    places = [(int(row) - 1, _column(letters)) for letters, row in _FILLED.findall(xml)]
    far, notices = strays(*np.array(places, dtype=int).reshape(-1, 2).T)
    cut = iter(far.tolist())
    return _FILLED.sub(lambda cell: b"" if next(cut) else cell[0], xml) if notices else xml, notices


def _with_member(archive: zipfile.ZipFile, path: str, xml: bytes) -> CalamineWorkbook:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, xml if name == path else archive.read(name))
    return CalamineWorkbook.from_filelike(io.BytesIO(file.getvalue()))


def _uncalculated(xml: bytes) -> list[int]:
    """Formulas without a result. One that gave empty text says so by its type."""
    ends = (found.start() for found in _UNCALCULATED.finditer(xml))
    return [end for end in ends if b't="str"' not in xml[xml.rfind(b"<c ", 0, end) : end]]


def _hidden(xml: bytes) -> tuple[list[range], list[range]]:
    found: dict[bytes, list[range]] = {b"row": [], b"col": []}
    for tag, attributes in _HIDDEN.findall(xml) if re.search(rb'hidden="[1t]', xml) else ():
        if ends := [int(end) for end in re.findall(rb'\b(?:r|min|max)="(\d+)"', attributes)]:
            found[tag].append(range(min(ends) - 1, max(ends)))
    return found[b"row"], found[b"col"]


def _error_as_text(cell: object) -> object:
    return Failed(cell.value) if isinstance(cell, CellError) else cell


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
