"""Text with one row per line and a separator between cells: CSV, TSV and their kin."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from svmea_core.data.read.cells import MISSING
from svmea_core.data.read.cells.numbers import holds_codes, reads_either_way, shown_decimal
from svmea_core.data.read.formats.separator import first_lines, guess_separator, split
from svmea_core.data.read.formats.uneven import UNCLOSED, aligned
from svmea_core.data.read.grid import (
    SPARE_ROWS,
    Cells,
    Grid,
    Texts,
    check_shape,
    tidy,
    unique_names,
)
from svmea_core.data.read.layout.header import Rows, edges_of, find_layout
from svmea_core.data.table import DecimalMark, ReadOptions
from svmea_core.errors import InputError

PART_CHARACTERS = 2**23
_NUMBERS = {pa.int64(), pa.float64(), pa.null()}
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
    quotes = text.count('"', body)
    uneven = separator == " " or quotes % 2 or (quotes and text.find(f'{separator} "', body) >= 0)
    cells = None if uneven else _parse(text, body, len(header), typed, options)
    if cells is None or (quotes and _spans_lines(cells)):
        text, padded = aligned(text[body:], header, ends[start], options)
        cells, body = _parse(text, 0, len(header), typed, options), 0
        notices += padded
    if cells is not None and (late := _late_marks(cells, list(samples.values()), decimal)):
        del cells
        cells = _parse(text, body, len(header), typed + late, options)
    if cells is None:
        raise InputError("The rows do not line up. Check the separator, or export the file again.")
    check_shape(cells.num_rows, len(header), SPARE_ROWS)
    parsed, columns = cells.columns, []
    del cells
    for name in names:  # each column is freed once converted, so the table is never held twice
        columns.append(_cells(parsed.pop(0), options.keep_empty_rows and name in verbatim))
        if len(parsed) % 5 == 0:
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


def _late_marks(cells: pa.Table, samples: list[list[str]], decimal: DecimalMark) -> list[int]:
    """The columns whose first mark comes after the sample, if it may part thousands."""
    late = []
    for position, kind in enumerate(cells.schema.types):
        if kind == pa.float64() and not any(decimal in cell for cell in samples[position]):
            sizes = np.abs(cells.column(position).to_numpy())
            marked = sizes[np.isfinite(sizes) & (sizes != sizes.round())]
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


def _parse(
    text: str, start: int, width: int, typed: list[int], options: ReadOptions
) -> pa.Table | None:
    """The cells from `start` on, or None if the rows are not all of this width."""
    size = PART_CHARACTERS * (1 + width // 2000)  # every part has a cost for each column
    try:
        parts = [_parse_part(part, width, typed, options) for part in _parts(text, start, size)]
    except pa.ArrowInvalid:
        return None
    kinds = map(set, zip(*(part.schema.types for part in parts), strict=True))
    if mixed := [i for i, kind in enumerate(kinds) if len(kind) > 1 and not kind <= _NUMBERS]:
        parts.clear()
        return _parse(text, start, width, typed + mixed, options)
    schema = pa.unify_schemas([part.schema for part in parts], promote_options="permissive")
    return pa.concat_tables(p if p.schema == schema else p.cast(schema, safe=False) for p in parts)


def _parts(text: str, start: int, size: int) -> Iterator[bytes]:
    """Whole rows, some at a time: Arrow takes four times the size of what it is given."""
    end, quotes = start, 0
    while end < len(text):
        last, end = end, text.find("\n", max(end, start + size)) + 1 or len(text)
        quotes += text.count('"', last, end)
        if quotes % 2 == 0 or end == len(text):
            yield text[start:end].encode()
            start = end


def _parse_part(part: bytes, width: int, typed: list[int], options: ReadOptions) -> pa.Table:
    names = list(map(str, range(width)))
    return arrow_csv.read_csv(
        pa.BufferReader(part),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        arrow_csv.ParseOptions(
            delimiter=options.separator,
            newlines_in_values=True,
            ignore_empty_lines=width > 1 or not options.keep_empty_rows,
        ),
        arrow_csv.ConvertOptions(
            column_types={names[position]: pa.string() for position in typed},
            null_values=MISSING,
            true_values=[],
            false_values=[],
            decimal_point=options.decimal,
        ),
    )


def _spans_lines(cells: pa.Table) -> bool:
    texts = (column.unique().to_pylist() for column in cells.columns if column.type == pa.string())
    return any("\n" in text or "\r" in text for column in texts for text in column)


def _cells(column: pa.ChunkedArray, exactly: bool) -> Cells:
    if column.type in _NUMBERS:
        return column.cast(pa.float64(), safe=False).to_numpy()
    coded = column.cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
    texts = coded.dictionary.to_pylist()
    return Texts(coded.indices.to_numpy(), texts if exactly else list(map(tidy, texts)))
