"""OpenDocument spreadsheets. calamine gives neither their merged cells nor their percentages."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product
from xml.etree.ElementTree import Element, iterparse

import pandas as pd

from svmea_core.data.read.formats.sheet import Book, Failed, Sheet, Shown, rectangle, shown
from svmea_core.data.read.grid import Span, check_bytes

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


@dataclass
class _Table:
    """A sheet as far as it has been read."""

    height: int = 0
    width: int = 0
    cells: list[tuple[int, int, object]] = field(default_factory=list)
    merged: list[Span] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    padded: dict[tuple[int, int], Shown] = field(default_factory=dict)

    def add_column(self, column: Element) -> None:
        columns = range(self.width, self.width + _count(column, "columns-repeated"))
        self.width = columns.stop
        if _is_hidden(column):
            self.hidden_columns.append(columns)

    def add_row(self, row: Element) -> None:
        rows, columns = range(self.height, self.height + _count(row, "rows-repeated")), range(0)
        self.height = rows.stop
        if _is_hidden(row):
            self.hidden_rows.append(rows)
        for cell in row:
            columns = range(columns.stop, columns.stop + _count(cell, "columns-repeated"))
            if (value := _value(cell)) == "":
                continue
            check_bytes(16 * (len(self.cells) + len(rows) * len(columns)), "unpacks to")
            down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
            padded = _padded(cell, value)
            for top, left in product(rows, columns):
                self.cells.append((top, left, padded if re.match(r"0\d+$", padded) else value))
                if padded:
                    self.padded[top, left] = padded
                if down or across:
                    self.merged.append(Span(top, left, top + down, left + across))

    def sheet(self) -> Sheet:
        cells, notices = rectangle(self.cells)
        return Sheet(
            cells, self.merged, self.hidden_rows, self.hidden_columns, notices, self.padded
        )


def open_book(raw: bytes) -> Book:
    xml = zipfile.ZipFile(io.BytesIO(raw)).read("content.xml")
    tables, visible, hidden_styles, table = {}, {}, set(), _Table()
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table-row":
            table.add_row(element)
            element.clear()
        elif element.tag == f"{_TABLE}table-column":
            table.add_column(element)
        elif element.tag == f"{_TABLE}table":
            name = element.get(f"{_TABLE}name", "")
            visible[name] = element.get(f"{_TABLE}style-name") not in hidden_styles
            tables[name], table = table, _Table()
        elif element.tag == f"{_STYLE}style" and any(
            part.get(f"{_TABLE}display") == "false" for part in element
        ):
            hidden_styles.add(element.get(f"{_STYLE}name"))
    return Book(visible, lambda name, _: tables[name].sheet())


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _is_hidden(line: Element) -> bool:
    return line.get(f"{_TABLE}visibility", "visible") != "visible"


def _value(cell: Element) -> object:
    if cell.get(f"{_CALC}value-type") == "error":
        return Failed(_text(cell))
    match cell.get(f"{_OFFICE}value-type"):
        case "float" | "currency":
            return float(cell.attrib[f"{_OFFICE}value"])
        case "percentage":
            return shown(float(cell.attrib[f"{_OFFICE}value"]), "0%")
        case "boolean":
            return cell.get(f"{_OFFICE}boolean-value") == "true"
        case "date":
            return cell.attrib[f"{_OFFICE}date-value"].replace("T", " ")
        case "time":
            time = pd.Timedelta(cell.attrib[f"{_OFFICE}time-value"]).to_pytimedelta()
            return (datetime.min + time).time() if timedelta(0) <= time < timedelta(1) else time
    return _text(cell) or cell.get(f"{_OFFICE}string-value", "")


def _padded(cell: Element, value: object) -> Shown:
    """A number as it is shown, if that only adds zeros to it."""
    text = (cell.findtext(f"{_TEXT}p") or "").replace(",", ".") if type(value) is float else ""
    zeros = re.fullmatch(r"0\d+|\d+\.\d*0", text) and float(text) == value
    return Shown(text if zeros else "")


def _text(cell: Element) -> str:
    """The cell's own paragraphs, without those of a comment on it."""
    return "\n".join("".join(_pieces(paragraph)) for paragraph in cell.findall(f"{_TEXT}p"))


def _pieces(element: Element) -> Iterator[str]:
    yield _SPACES.get(element.tag, element.text or "") * min(int(element.get(f"{_TEXT}c", 1)), 99)
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""
