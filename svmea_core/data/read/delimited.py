"""Text with one row per line and a separator between cells: CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from svmea_core.data.names import counted, listed
from svmea_core.data.read.cells import MISSING, guess_decimal, holds_codes, tidy
from svmea_core.data.read.dialect import first_lines, guess_separator, lines_of, split
from svmea_core.data.read.grid import SPARE_ROWS, Cells, Grid, Texts, check_shape, unique_names
from svmea_core.data.read.layout import edges_of, find_layout
from svmea_core.data.read.rows import is_footer
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

PART_CHARACTERS = 2**23
_NUMBERS = {pa.int64(), pa.float64(), pa.null()}
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)  # Excel's first line
_UNCLOSED = "A quotation mark {} is never closed. Close or remove it, or export the file again."


def read_delimited(text: str, options: ReadOptions, all_text: bool = False) -> Grid:
    """Columns that are plainly numbers arrive as numbers, unless `all_text` is set."""
    if declared := _DECLARED.match(text):
        text = "\n" + text[declared.end() :]
        options = replace(options, separator=options.separator or declared[1])
    check_shape(text.count("\n") or text.count("\r"), 1, SPARE_ROWS)
    try:
        return _read(text, options, all_text)
    except csv.Error as error:
        raise InputError(_UNCLOSED.format("in the file")) from error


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
    sample = (cell for row in edges_of(rows[start:]) for cell in row if cell)
    options = replace(layout.options, decimal=options.decimal or guess_decimal(sample, separator))
    if _has_row_names(header, rows[start:], lines[-1], separator):
        header = ["", *header]
        notices.append("The header is one name short, so the first column was taken as row names.")
    body = sum(map(len, lines[: ends[start]]))  # a position, which spares a copy of the text
    names = unique_names(header)[0]
    below = [row for row in rows[start:] if len(row) == len(names)]
    verbatim = options.untouched(names)
    typed = [
        position
        for position, (name, *texts) in enumerate(zip(names, *below, strict=True))
        if all_text or name in verbatim or holds_codes(name, texts)
    ]
    if not re.compile(r"\S").search(text, body):
        return Grid("text", header, [np.empty(0) for _ in header], options, tuple(notices))
    quotes = text.count('"', body)
    uneven = separator == " " or quotes % 2 or (quotes and text.find(f'{separator} "', body) >= 0)
    cells = None if uneven else _parse(text, body, len(header), typed, options)
    if cells is None or (quotes and _spans_lines(cells)):
        aligned, padded = _aligned(text[body:], header, ends[start], options)
        cells = _parse(aligned, 0, len(header), typed, options)
        notices += padded
    if cells is None:
        raise InputError("The rows do not line up. Check the separator, or export the file again.")
    check_shape(cells.num_rows, len(header), SPARE_ROWS)
    parsed, columns = cells.columns, []
    del cells
    while parsed:  # each column is freed once converted, so the table is never held twice
        columns.append(_cells(parsed.pop(0)))
        if len(parsed) % 10 == 0:
            pa.default_memory_pool().release_unused()
    return Grid("text", header, columns, options, tuple(notices), laid_out=True)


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


def _cells(column: pa.ChunkedArray) -> Cells:
    if column.type in _NUMBERS:
        return column.cast(pa.float64(), safe=False).to_numpy()
    coded = column.cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
    return Texts(coded.indices.to_numpy(), [tidy(text) for text in coded.dictionary.to_pylist()])


def _aligned(
    body: str, header: list[str], above: int, options: ReadOptions
) -> tuple[str, list[str]]:
    """The rows written again at the header's width, or a refusal that names the odd line."""
    separator, width = options.separator or ",", len(header)
    needed = max((position + 1 for position, name in enumerate(header) if name), default=width)
    reader, out = split(lines_of(body), separator), io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    short: list[tuple[int, int]] = []  # the line and its number of cells
    foot: list[tuple[int, int]] = []  # short rows that are harmless if no patient follows
    line, last, ends_blank = above, above, False
    for row in reader:
        begins, line = line + 1, above + reader.line_num
        if line > begins and any(_holds_rows(cell, separator, width) for cell in row):
            raise InputError(_UNCLOSED.format(f"on line {begins:,}"))
        if not "".join(row).strip():
            writer.writerows([[""] * width] if len(row) > 1 else [])
            continue
        if "".join(row[width:]).strip():
            raise InputError(
                f"The rows do not line up: line {begins:,} has {counted(len(row), 'cell')} and the "
                f"table has {counted(width, 'column')}. Look there for a stray separator, such as "
                "a decimal comma outside quotation marks."
            )
        if len(row) < needed and is_footer([tidy(cell) for cell in row]):
            foot.append((begins, len(row)))
        else:
            short += [*foot, (begins, len(row))] if len(row) < needed else foot
            foot, last = [], begins
            ends_blank |= len(row) >= needed and not row[needed - 1].strip()
        writer.writerow(row[:width] + [""] * (width - len(row)))
    if body.count('"') % 2 and re.search(rf'(^|[\n{re.escape(separator)}])"[^"]*\Z', body[-999:]):
        raise InputError(_UNCLOSED.format("on the last line") + " The file may be cut short.")
    cut = bool(short) and short[-1][0] == last and len(short) == 1
    # Some programs leave off every empty cell at the end of a row. A lone short row is damage.
    if short and not options.pad_rows and (len(short) == 1 or ends_blank):
        raise InputError(_short_row(*short[0], needed, cut), option="--pad-rows")
    padded = (
        f"Read the cells lacking at the end of {counted(len(short), 'short row')} as empty "
        f"(lines {listed((str(line) for line, _ in short), 5)})."
    )
    return out.getvalue(), [padded] if short else []


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """Whether a quoted cell has swallowed the rows below it."""
    later = cell.splitlines()[1:]
    counts = [line.count(separator) for line in later]
    return separator != " " and any(count >= max(width - 1, 1) for count in counts)


def _short_row(line: int, cells: int, width: int, last: bool) -> str:
    cause = "The file seems to be cut short (truncated)" if last else "The rows do not line up"
    return (
        f"{cause}: line {line:,} has {counted(cells, 'cell')} and the table has "
        f"{counted(width, 'column')}. Export it again or, if only empty cells are left off the "
        "ends of rows, choose “Fill short rows”."
    )
