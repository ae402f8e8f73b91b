"""Text with one row per line and a separator between cells: CSV, TSV and their kin."""

import csv
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from svmea_core.data.read.cells.numbers import holds_codes, reads_either_way, shown_decimal
from svmea_core.data.read.formats.even import Parsed, parse
from svmea_core.data.read.formats.separator import first_lines, guess_separator, split
from svmea_core.data.read.formats.uneven import UNCLOSED, aligned
from svmea_core.data.read.grid import (
    SPARE_ROWS,
    Cells,
    Grid,
    Texts,
    check_shape,
    tidied,
    unique_names,
)
from svmea_core.data.read.layout.header import Rows, edges_of, find_layout
from svmea_core.data.table import DecimalMark, ReadOptions
from svmea_core.errors import InputError

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)  # Excel's first line


def read_delimited(text: str, options: ReadOptions, all_text: bool = False) -> Grid:
    """Columns that are plainly numbers arrive as numbers, unless `all_text` is set."""
    if declared := _DECLARED.match(text):
        text = "\n" + text[declared.end() :]
        options = replace(options, separator=options.separator or declared[1])
    check_shape(text.count("\n") or text.count("\r"), 1, SPARE_ROWS)
    try:
        return _read(text, options, all_text)
    except csv.Error as error:
        raise InputError(UNCLOSED.format("in the file")) from error


def _read(text: str, options: ReadOptions, all_text: bool) -> Grid:
    lines = first_lines(text)
    separator = options.separator or guess_separator(lines)
    reader, rows, ends = split(lines, separator), [], [0]
    for row in reader:
        check_shape(1, len(row))
        rows.append(list(map(str.strip, row)))
        ends.append(reader.line_num)
    layout = find_layout(rows, replace(options, separator=separator))
    header, notices, start = layout.header, list(layout.notices), min(layout.start, len(rows))
    decimal, shown = _decimal_mark(rows[start:], separator, options.decimal)
    options = replace(layout.options, decimal=decimal)
    if _has_row_names(header, rows[start:], lines[-1], separator):
        header = ["", *header]
        notices.append("The header is one name short, so the first column was taken as row names.")
    body = sum(map(len, lines[: ends[start]]))  # a position, which spares a copy of the text
    if not re.compile(r"\S").search(text, body):
        return Grid("text", header, [np.empty(0) for _ in header], options, tuple(notices))
    names = unique_names(header)[0]
    below = [row for row in rows[start:] if len(row) == len(names)]
    samples = {name: texts for name, *texts in zip(names, *below, strict=True)}
    verbatim = options.untouched(names)
    as_text = verbatim | set(options.answers_for(names))
    typed = [
        position
        for position, (name, texts) in enumerate(samples.items())
        if all_text or name in as_text or holds_codes(name, texts) or reads_either_way(texts)
    ]
    quotes = text.count('"', body) if '"' in text else 0
    uneven = separator == " " or quotes % 2 or (quotes and text.find(f'{separator} "', body) >= 0)
    parsed = None if uneven else parse(text, body, len(header), typed, options)
    if parsed is None or (quotes and _spans_lines(parsed)):
        text, padded = aligned(text[body:], header, ends[start], options)
        parsed, body = parse(text, 0, len(header), typed, options), 0
        notices += padded
    if parsed and (late := _late_marks(parsed, list(samples.values()), decimal)):
        parsed.clear()
        parsed = parse(text, body, len(header), typed + late, options)
    if not parsed:
        raise InputError("The rows do not line up. Check the separator, or export the file again.")
    check_shape(len(parsed[0]), len(header), SPARE_ROWS)
    exact = verbatim if options.keep_empty_rows else ()
    columns = [_cells(column, name in exact) for name, column in zip(names, parsed, strict=True)]
    pa.default_memory_pool().release_unused()
    numeric = (t for t, c in zip(samples.values(), columns, strict=True) if type(c) is np.ndarray)
    gaps = frozenset(["NA"] if any("NA" in texts for texts in numeric) else [])
    return Grid(
        "text",
        header,
        columns,
        options,
        tuple(notices),
        laid_out=True,
        decimal_shown=shown,
        gaps=gaps,
    )


def _decimal_mark(
    rows: Rows, separator: str, given: DecimalMark | None
) -> tuple[DecimalMark, bool]:
    """The file's decimal mark, and whether that is more than an assumption."""
    cells = {cell for row in edges_of(rows) for cell in row}
    if shown := given or shown_decimal(cells):
        return shown, True
    if separator == ";":  # the list separator of decimal-comma countries
        return "," if any(re.search(r"\d,\d", cell) for cell in cells) else ".", False
    return ".", separator == ","


def _late_marks(columns: list[Parsed], samples: list[list[str]], decimal: DecimalMark) -> list[int]:
    """The columns whose first mark comes after the sample, if it may part thousands."""
    late = []
    for position, (column, sample) in enumerate(zip(columns, samples, strict=True)):
        unseen = isinstance(column, np.ndarray) and len(column) > len(sample)
        if unseen and decimal not in "".join(sample):
            marked = np.abs(column[np.isfinite(column) & (column != column.round())])
            three = (marked.round(3) == marked).all() and (marked.round(2) != marked).any()
            if three and marked.min() >= 1 and marked.max() < 1000:
                late.append(position)
    return late


def _has_row_names(header: list[str], rows: list[list[str]], line: str, separator: str) -> bool:
    """R leaves row names out of the header. Unquoted decimal commas add a cell too, though."""
    rows = [row for row in rows if row]
    longer = all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows)
    distinct = len({row[0] for row in rows}) == len(rows) > 1
    return longer and distinct and (line.startswith('"') or separator == "\t")


def _spans_lines(columns: list[Parsed]) -> bool:
    texts = (c.dictionary.to_pylist() for c in columns if not isinstance(c, np.ndarray))
    return any("\n" in text or "\r" in text for column in texts for text in column)


def _cells(column: Parsed, exactly: bool) -> Cells:
    if isinstance(column, np.ndarray):
        return column
    texts = column.dictionary.to_pylist()
    return Texts(column.indices.to_numpy(), texts if exactly else tidied(texts))
