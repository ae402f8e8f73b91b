"""Sources that state each column's type: data frames, Parquet, SPSS, Stata, SAS, ARFF, LIBSVM.

Their libraries are imported on use, to keep start-up quick.
"""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from svmea_core.data.read.cells import is_no_result
from svmea_core.data.read.grid import (
    SPARE_ROWS,
    Cells,
    Grid,
    Texts,
    as_text,
    as_texts,
    check_bytes,
    check_shape,
)
from svmea_core.data.table import ReadOptions, written

_STATISTICS_READERS = {
    "SPSS": "read_sav",
    "Stata": "read_dta",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}


def frame_grid(frame: pd.DataFrame, format: str, options: ReadOptions) -> Grid:
    check_shape(*frame.shape)
    levels = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    header = [" ".join(map(as_text, parts)).strip() for parts in levels]
    return Grid(format, header, [_cells(column) for _, column in frame.items()], options)


def read_parquet(raw: bytes, options: ReadOptions) -> Grid:
    from pyarrow import parquet

    about = parquet.read_metadata(pa.BufferReader(raw))
    check_shape(about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    check_bytes(sum(group.total_byte_size for group in groups), "unpacks to")
    frame = parquet.ParquetFile(pa.BufferReader(raw)).read().to_pandas()
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return frame_grid(frame.reset_index(named) if named else frame, "Parquet", options)


def read_statistics(raw: bytes, format: str, options: ReadOptions, catalogue: bytes = b"") -> Grid:
    """SAS keeps its value labels in a second file, the `catalogue`."""
    import pyreadstat

    read = getattr(pyreadstat, _STATISTICS_READERS[format])
    about = read(io.BytesIO(raw), metadataonly=True, encoding=options.encoding)[1]
    check_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(io.BytesIO(raw), encoding=options.encoding)
    label_sets = about.value_labels
    if catalogue:
        label_sets = pyreadstat.read_sas7bcat(io.BytesIO(catalogue))[1].value_labels
    singles = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    frame = frame.astype({name: "float32" for name in singles if frame[name].dtype == float})
    grid = frame_grid(frame, format, options)
    columns = list(grid.columns)
    for position, name in enumerate(frame.columns):
        labels = label_sets.get(about.variable_to_label.get(name))
        if labels and name not in options.as_typed:
            columns[position] = _labelled(frame[name], columns[position], labels)
    return replace(grid, columns=columns)


def read_arff(text: str, options: ReadOptions) -> Grid:
    import arff

    attributes = len(re.findall(r"^\s*@attribute", text, re.IGNORECASE | re.MULTILINE))
    check_shape(text.count("\n") - attributes, attributes, SPARE_ROWS)
    dates = re.compile(r"^(\s*@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)date\b.*", re.I | re.M)
    found = arff.loads(dates.sub(r"\1string", text))  # the library knows no dates
    values = np.array(found["data"], dtype=object).reshape(-1, len(found["attributes"]))
    columns = [
        column.astype(float)
        if kind in ("NUMERIC", "REAL", "INTEGER")
        else as_texts(column, labels=isinstance(kind, list))
        for (_, kind), column in zip(found["attributes"], values.T, strict=True)
    ]
    return Grid("Weka ARFF", [as_text(name) for name, _ in found["attributes"]], columns, options)


def read_libsvm(text: str, options: ReadOptions) -> Grid:
    from sklearn.datasets import load_svmlight_file

    check_shape(text.count("\n"), 1, SPARE_ROWS)
    first = 0 if re.search(r"\s0:", text) else 1
    values, _ = load_svmlight_file(io.BytesIO(text.encode()), zero_based=first == 0)
    check_shape(*values.shape)
    labels = np.array(re.findall(r"^[ \t]*([^\s#]+)", text, re.MULTILINE), dtype=object)
    header = ["label", *map(str, range(first, first + values.shape[1]))]
    columns = [as_texts(labels, labels=True), *values.toarray().T]
    return Grid("LIBSVM", header, columns, options, ("Values that a row leaves out are 0.",))


def _cells(column: pd.Series) -> Cells:
    long_ids = column.dtype.kind in "iu" and (column.abs() > 2**53).any()
    if long_ids or column.dtype.kind not in "iuf":
        values = column.map(str, na_action="ignore") if column.dtype == object else column
        return as_texts(values, labels=isinstance(column.dtype, pd.CategoricalDtype))
    if column.dtype == np.float32:  # by way of text, so that 5.4 does not become 5.400000095
        digits = pa.array(column).cast(pa.string())
        return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return column.to_numpy(dtype=float, na_value=np.nan)


def _labelled(column: pd.Series, plain: Cells, labels: dict[Any, str]) -> Cells:
    """Categories, if most values have a label. A scale labelled only at its ends stays numeric."""
    values = column.dropna().unique().tolist()
    if isinstance(plain, Texts) or 2 * sum(value in labels for value in values) > len(values):
        named = column.map(lambda value: labels.get(value, value), na_action="ignore")
        return as_texts(named, labels=True)
    absent = {code: label for code, label in labels.items() if is_no_result(label)}
    if not absent:
        return plain
    return as_texts(column.map(lambda v: absent.get(v) or written(v), na_action="ignore"))
