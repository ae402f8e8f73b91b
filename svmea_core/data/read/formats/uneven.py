"""Text whose rows differ in length: filled where that is safe, and else refused by line."""

import csv
import io
import re

from svmea_core.data.names import counted, listed
from svmea_core.data.read.formats.separator import lines_of, split
from svmea_core.data.read.grid import tidy
from svmea_core.data.read.layout.foot import is_caption
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

UNCLOSED = "A quotation mark {} is never closed. Close or remove it, or export the file again."


def aligned(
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
            raise InputError(UNCLOSED.format(f"on line {begins:,}"))
        if not "".join(row).strip():
            writer.writerows([[""] * width] if len(row) > 1 else [])
            continue
        if "".join(row[width:]).strip():
            raise InputError(
                f"The rows do not line up: line {begins:,} has {counted(len(row), 'cell')} and the "
                f"table has {counted(width, 'column')}. Look there for a stray separator, such as "
                "a decimal comma outside quotation marks."
            )
        if len(row) < needed and is_caption([tidy(cell) for cell in row]):
            foot.append((begins, len(row)))
        else:
            short += [*foot, (begins, len(row))] if len(row) < needed else foot
            foot, last = [], begins
            ends_blank |= len(row) >= needed and not row[needed - 1].strip()
        writer.writerow(row[:width] + [""] * (width - len(row)))
    if body.count('"') % 2 and re.search(rf'(^|[\n{re.escape(separator)}])"[^"]*\Z', body[-999:]):
        raise InputError(UNCLOSED.format("on the last line") + " The file may be cut short.")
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
