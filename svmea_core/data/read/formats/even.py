"""Text whose rows are all of one length, parsed by Arrow a part at a time."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from svmea_core.data.read.cells import MISSING
from svmea_core.data.table import ReadOptions

PART_CHARACTERS = 2**21
_NUMBERS = {pa.int64(), pa.float64(), pa.null()}

type Parsed = np.ndarray | pa.DictionaryArray


def parse(
    text: str, start: int, width: int, as_text: list[int], options: ReadOptions
) -> list[Parsed] | None:
    """The columns from `start` on, or None if the rows are not all of this width.

    Each part's numbers go straight to their place, so the table is never held twice.
    """
    lines = text.count("\n", start) + (text.count("\r", start) if "\r" in text else 0)
    room = 1 + min(lines, len(text) // width)  # unused room takes no memory
    numbers: dict[int, np.ndarray] = defaultdict(lambda: np.empty(room))
    texts: dict[int, list[pa.Array]] = defaultdict(list)
    rows, size = 0, PART_CHARACTERS * (1 + width // 200)  # every part has a cost for each column
    for part in _parts(text, start, size):
        try:
            cells = _parse_part(part, width, as_text, options)
        except pa.ArrowInvalid:
            return None
        for position, column in enumerate(cells.columns if cells.num_rows else ()):
            if column.type in _NUMBERS:
                values = column.cast(pa.float64(), safe=False).to_numpy()
                numbers[position][rows : rows + len(values)] = values
            elif column.type == pa.string():
                texts[position] += column.chunks
            else:  # Arrow would write dates its own way
                others = [at for at, kind in enumerate(cells.schema.types) if kind not in _NUMBERS]
                return parse(text, start, width, as_text + others, options)
        rows += cells.num_rows
    if mixed := [at for at in texts if at in numbers]:
        numbers.clear()
        texts.clear()
        return parse(text, start, width, as_text + mixed, options)
    return [
        pa.concat_arrays(texts.pop(at)).dictionary_encode() if at in texts else numbers[at][:rows]
        for at in range(width)
    ]


def _parts(text: str, start: int, size: int) -> Iterator[bytes]:
    """Whole rows, some at a time: Arrow takes four times the size of what it is given."""
    end, quotes = start, 0
    while end < len(text):
        last, end = end, text.find("\n", max(end, start + size)) + 1 or len(text)
        if text.find('"', last, end) >= 0:  # ten times as quick as counting none
            quotes += text.count('"', last, end)
        if quotes % 2 == 0 or end == len(text):
            yield text[start:end].encode()
            start = end


def _parse_part(part: bytes, width: int, as_text: list[int], options: ReadOptions) -> pa.Table:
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
            column_types={names[position]: pa.string() for position in as_text},
            null_values=MISSING,
            true_values=[],
            false_values=[],
            decimal_point=options.decimal,
        ),
    )
