"""SPSS, Stata and SAS, whose numbers may carry labels."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy import pyreadstat

from svmea_core.data.names import counted, listed
from svmea_core.data.read.cells import is_no_result
from svmea_core.data.read.formats.frames import frame_grid
from svmea_core.data.read.grid import Grid, as_text, as_texts, check_shape
from svmea_core.data.table import ReadOptions

_READERS = {
    "SPSS": "read_sav",
    "Stata": "read_dta",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}
_CARD = 80  # a transport file is written in lines of this length


def read_statistics(raw: bytes, format: str, options: ReadOptions, catalogue: bytes = b"") -> Grid:
    """SAS keeps its value labels in a second file, the `catalogue`."""
    read = getattr(pyreadstat, _READERS[format])
    about = read(io.BytesIO(raw), metadataonly=True, encoding=options.encoding)[1]
    check_shape(about.number_rows or 0, about.number_columns)
    if format == "SAS transport":
        _check_whole(raw, sum(about.variable_storage_width.values()))
    declared = {"user_missing": True} if format == "SPSS" else {}
    frame, about = read(io.BytesIO(raw), encoding=options.encoding, **declared)
    label_sets = about.value_labels
    if catalogue:
        label_sets = pyreadstat.read_sas7bcat(io.BytesIO(catalogue))[1].value_labels
    singles = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    frame = frame.astype({name: "float32" for name in singles if frame[name].dtype == float})
    verbatim, notices, named = options.untouched(list(frame)), [], {}
    for name in [name for name in frame if name not in verbatim]:
        given = label_sets.get(about.variable_to_label.get(name), {})
        labels = {value: label for value, label in given.items() if label.strip(". ")}
        ranges = about.missing_ranges.get(name, [])
        if not labels and not ranges:
            continue
        column = frame[name]
        values = [value for value in column.dropna().unique().tolist() if value != ""]
        absent = [v for v in values if any(each["lo"] <= v <= each["hi"] for each in ranges)]
        values = [value for value in values if value not in absent]
        scale = column.dtype.kind in "iuf" and _is_scale(
            values, labels, about.variable_measure.get(name)
        )
        absent += _codes_for_missing(values, labels, scale)
        if absent:
            notices.append(_blanked(name, column, absent, labels))
            frame[name] = column = column.mask(column.isin(absent))
        if labels and not scale:
            named[name] = column.map(lambda v, known=labels: known.get(v, v), na_action="ignore")
    grid = frame_grid(frame, format, options)
    columns = [
        as_texts(named[name], labels=True) if name in named else cells
        for name, cells in zip(frame, grid.columns, strict=True)
    ]
    return replace(grid, columns=columns, notices=tuple(notices))


def _check_whole(raw: bytes, row_bytes: int) -> None:
    """A transport file does not count its rows, but a whole one has only spaces after the last."""
    rows = re.search(rb"HEADER RECORD\*{7}OBS", raw)
    spare = (len(raw) - rows.start() - _CARD) % max(row_bytes, 1) if rows else 0
    if not rows or len(raw) % _CARD or raw[len(raw) - spare :].strip(b" \0"):
        raise ValueError("it ends in the middle of a row")


def _is_scale(values: list[Any], labels: dict[Any, str], measure: str | None) -> bool:
    """Whether the labels only mark points on a scale, such as its ends."""
    labelled = [value for value in values if value in labels and not _says_missing(labels[value])]
    bare = [value for value in values if value not in labels]
    if len(bare) >= len(labelled):
        return True
    return measure != "nominal" and any(min(labelled) < value < max(labelled) for value in bare)


def _codes_for_missing(values: list[Any], labels: dict[Any, str], scale: bool) -> list[Any]:
    """On a scale, labelled values that say so or lie far off it. Among categories, 9 = "NA"."""
    coded = [value for value in values if value in labels]
    if not scale:
        return [v for v in coded if labels[v] == "NA" and re.fullmatch(r"9+|-\d+", as_text(v))]
    bare = np.array([value for value in values if value not in labels])

    def far(value: float) -> bool:
        return len(bare) > 2 and value != 0 and np.abs(bare - value).min() > 2 * np.ptp(bare)

    return [value for value in coded if _says_missing(labels[value]) or far(value)]


def _says_missing(label: str) -> bool:
    """At the end of a scale, "none" is a result."""
    return is_no_result(label) and label.lower() not in ("none", "x", "*", "-")


def _blanked(name: str, column: pd.Series, absent: list[Any], labels: dict[Any, str]) -> str:
    codes = (" = ".join(filter(None, [as_text(v), labels.get(v)])) for v in sorted(absent))
    cells = counted(column.isin(absent).sum(), "cell")
    return f"“{name}”: {cells} read as missing, as the file marks them ({listed(codes, 5)})."
