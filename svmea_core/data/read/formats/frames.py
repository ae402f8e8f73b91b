"""Data frames and Parquet, which state each column's type."""

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from pyarrow import parquet

from svmea_core.data.read.grid import Cells, Grid, as_text, as_texts, check_bytes, check_shape
from svmea_core.data.table import ReadOptions

# With a gap among them, pandas would make floats of these, and change ids of over 15 digits.
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def frame_grid(frame: pd.DataFrame, format: str, options: ReadOptions) -> Grid:
    check_shape(*frame.shape)
    levels = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    header = [" ".join(map(as_text, parts)).strip() for parts in levels]
    verbatim = options.untouched(header) if options.keep_empty_rows else ()
    columns = [
        _cells(column, name in verbatim)
        for name, (_, column) in zip(header, frame.items(), strict=True)
    ]
    return Grid(format, header, columns, options)


def read_parquet(raw: bytes, options: ReadOptions) -> Grid:
    about = parquet.read_metadata(pa.BufferReader(raw))
    check_shape(about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    check_bytes(sum(group.total_byte_size for group in groups), "unpacks to")
    frame = parquet.ParquetFile(pa.BufferReader(raw)).read().to_pandas(types_mapper=_NULLABLE.get)
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return frame_grid(frame.reset_index(named) if named else frame, "Parquet", options)


def _cells(column: pd.Series, exactly: bool) -> Cells:
    long_ids = column.dtype.kind in "iu" and (column.abs() > 2**53).any()
    if long_ids or column.dtype.kind not in "iuf":
        values = column.map(str, na_action="ignore") if column.dtype == object else column
        labels = isinstance(column.dtype, pd.CategoricalDtype)
        return as_texts(values, labels=labels, exactly=exactly)
    if column.dtype == np.float32:  # by way of text, so that 5.4 does not become 5.400000095
        digits = pa.array(column).cast(pa.string())
        return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return column.to_numpy(dtype=float, na_value=np.nan)
