"""Where a table begins on a sheet: title rows, then no header, one header row or several."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, islice

from svmea_core.data.names import counted, is_unit, listed
from svmea_core.data.read.cells import MISSING, is_no_result, is_number
from svmea_core.data.read.grid import Span, tidy
from svmea_core.data.read.layout.names import joined, unit_in
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

SAMPLE_ROWS = 200
MOST_HEADER_ROWS = 4
EDGE_COLUMNS = 30  # a wide table is judged by this many columns at each side

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    header: list[str]
    start: int  # the first row of patients
    options: ReadOptions
    notices: tuple[str, ...]


def find_layout(rows: Rows, options: ReadOptions, merged: Sequence[Span] = ()) -> Layout:
    """`rows` are the first rows of the file, stripped, with the empty ones."""
    edges = edges_of(rows)
    top, depth = options.title_rows, options.header_rows
    if top is None:
        top = _first_row(edges)
        # A name that is merged down to this row shows where the header begins.
        tall = [s.top for s in merged if s.top < top <= s.bottom and _filled(edges[s.top]) > 1]
        if tall:
            top = min(tall)
        elif depth in (None, 2) and _is_upper_header(edges, top):
            top, depth = top - 1, 2
    top = next((row for row in range(top, len(rows)) if any(rows[row])), len(rows))
    if top == len(rows):
        raise InputError("The file is empty. Choose a table with a header and rows under it.")
    if depth is None and _is_patient(edges[top:]):
        depth = 0
    elif depth is None:
        lower = _is_lower_header(edges[top:], options.keep_empty_rows)
        depth = max(_merged_depth(rows, top, merged), 2 if lower else 1)
    notices = []
    if titles := [" ".join(filter(None, row))[:60] for row in rows[:top] if any(row)]:
        notices.append(
            f"Skipped {counted(len(titles), 'row')} above the table: {listed(titles, 2)}."
        )
    if depth == 0:
        header = [""] * Counter(len(row) for row in rows[top:] if any(row)).most_common(1)[0][0]
        notices.append("The first row holds values, not names, so the columns were numbered.")
    else:
        header = joined(_spread(rows, top, depth, merged))
    if depth > 1:
        notices.append(f"The column names were taken from {depth} header rows.")
    found = replace(options, title_rows=top, header_rows=depth)
    return Layout(list(map(tidy, header)), top + depth, found, tuple(notices))


def edges_of(rows: Rows) -> Rows:
    """The rows at one width, without the middle of a wide table."""
    width = max(map(len, rows), default=0)
    padded = [row + [""] * (width - len(row)) for row in rows]
    if width <= 2 * EDGE_COLUMNS:
        return padded
    return [row[:EDGE_COLUMNS] + row[-EDGE_COLUMNS:] for row in padded]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_word(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def _only_words(row: list[str]) -> bool:
    return any(map(_is_word, row)) and not any(map(is_number, row))


def _numeric(rows: Rows) -> list[int]:
    """The columns that hold mostly numbers."""
    results = (filterfalse(is_no_result, cells) for cells in zip(*rows, strict=True))
    columns = (list(islice(cells, 20)) for cells in results)
    return [i for i, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(cells)]


def _first_row(rows: Rows) -> int:
    """The first row that is filled like the table and not like a title."""
    used = [position for position, row in enumerate(rows) if any(row)]
    if not used:
        return 0
    widest = max(map(_filled, rows))
    at = next(at for at, row in enumerate(used) if 2 * _filled(rows[row]) > widest)
    while at + 2 < len(used):
        this, following = rows[used[at]], rows[used[at + 1]]
        caption = next(filter(None, this))
        titled = caption.endswith(":") or caption.startswith("#")
        apart = used[at + 1] > used[at] + 1 and _filled(following) == _filled(this) <= 2
        fuller = _filled(following) > _filled(this) or titled or apart
        worded = _only_words(following) and not _labels_columns(this, following)
        heads = worded and any(
            _is_word(following[column]) and not is_no_result(following[column])
            for column in _numeric(rows[used[at + 2] :])
        )
        if not (fuller and (heads or (titled and _filled(this) < 4))):
            break
        at += 1
    # Above a row of values, a row with gaps is a patient or a header, unless it is a lone title.
    while at and _is_patient(rows[used[at] :]):
        above = rows[used[at - 1]]
        if _filled(above) == 1 and _is_word(above[0]):
            break
        at -= 1
    return used[at]


def _is_patient(rows: Rows) -> bool:
    """Whether the first row holds values: numbers over numbers, and words that recur below."""
    first = rows[0]
    rest = [row for row in rows[1:] if any(row) and row != first]
    named = [cell for cell in first if cell]
    if len(named) >= 4 and named[:EDGE_COLUMNS] == list(map(str, range(len(named))))[:EDGE_COLUMNS]:
        return False  # pandas numbers columns that have no names
    words = [column for column, cell in enumerate(first) if _is_word(cell)]
    if not rest:
        return not words
    numeric = set(_numeric(rest))
    if any(not is_no_result(first[column]) for column in numeric.intersection(words)):
        return False
    recurring = strange = 0
    for column in set(words) - numeric:
        below = [row[column] for row in rest]
        recurs, codes = first[column] in below, len(set(below)) == len(below) >= 5
        recurring += recurs
        strange += not recurs and not (codes and re.search(r"\d", first[column]))
    return 4 * strange <= len(words) and (recurring >= 2 or any(map(is_number, first)))


def _labels_columns(upper: list[str], lower: list[str]) -> bool:
    """Whether a few labels repeat under names that all differ: patients are then in columns."""
    names, labels = upper[1:], set(lower[1:])
    distinct = all(names) and len(set(names)) == len(names) >= 4
    return distinct and 2 * len(labels) <= len(names) and not any(map(unit_in, labels))


def _is_upper_header(rows: Rows, top: int) -> bool:
    """Whether the row above the header names groups of its columns."""
    if top == 0 or not _only_words(rows[top - 1]) or not _only_words(rows[top]):
        return False
    upper = rows[top - 1]
    return any(upper[1:]) and not upper[0].endswith(":") and not upper[0].startswith("#")


def _is_lower_header(rows: Rows, new_patients: bool) -> bool:
    """Whether the second row has units or names, too, over the columns of numbers.

    Among new patients a row of words is a patient, unless the first row lacks its names or it holds
    nothing but units.
    """
    if len(rows) < 3 or rows[1] == rows[0] or not _only_words(rows[1]):
        return False
    if _labels_columns(rows[0], rows[1]):
        return False
    upper, lower, numeric = rows[0], rows[1], _numeric(rows[2:])
    words = {at: lower[at] for at in numeric if _is_word(lower[at]) and not is_no_result(lower[at])}
    if len(words) > 1 and any(at and (not upper[at] or upper[at] == upper[at - 1]) for at in words):
        return True
    if new_patients:
        units = (is_unit(cell.strip("()[]")) or cell == "-" for cell in lower if cell)
        return bool(words) and all(units)
    names = set(words.values())
    return any(map(unit_in, names)) or len(names) >= max(2, len(numeric) / 2)


def _merged_depth(rows: Rows, top: int, merged: Sequence[Span]) -> int:
    """The rows that the header's tallest merged name spans."""
    named = (s for s in merged if s.top == top and s.left < len(rows[top]) and rows[top][s.left])
    return min(max((span.bottom - top + 1 for span in named), default=1), MOST_HEADER_ROWS)


def _spread(rows: Rows, top: int, depth: int, merged: Sequence[Span]) -> Rows:
    """The header's rows, with each merged name in every column that it spans."""
    header = [list(row) for row in rows[top : top + depth]]
    for span in merged:
        if top <= span.top < top + len(header):
            row = header[span.top - top]
            for column in range(span.left + 1, min(span.right + 1, len(row))):
                row[column] = row[span.left]
    return header
