"""R's .rds and .rda files. Each data frame in one is offered as a sheet; no R code is run."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy from rdata import conversion, parser

from svmea_core.data.names import listed
from svmea_core.data.read.formats.frames import frame_grid
from svmea_core.data.read.formats.sheet import named_sheet
from svmea_core.data.read.grid import Grid, as_text
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError


def read_r(raw: bytes, options: ReadOptions) -> Grid:
    classes = {**conversion.DEFAULT_CLASS_MAP, **_CLASSES}
    with warnings.catch_warnings(action="ignore"):  # of each class that it reads as its parent
        parsed = parser.parse_data(raw)
        found = conversion.convert(parsed, classes, default_encoding=options.encoding or "utf_8")
    frames = dict(_frames(found, ""))
    if not frames:
        raise InputError("This R file holds no data frame. Save one with saveRDS() or save().")
    names = [name for name in frames if name]
    largest = max(frames, key=lambda name: frames[name].size)
    chosen = named_sheet(options.sheet, names) if options.sheet and names else largest
    frame = frames[chosen]
    if not pd.api.types.is_numeric_dtype(frame.index):  # row names, which may be the ids
        frame = frame.reset_index(names="", allow_duplicates=True)
    others = [name for name in names if name != chosen and not options.sheet]
    notice = f"Read the largest data frame, “{chosen}”, and not {listed(others)}."
    grid = frame_grid(frame, "R", replace(options, sheet=chosen or None))
    return replace(grid, sheets=tuple(names), notices=(notice,) if others else ())


def _frames(found: Any, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Data frames and matrices with column names, also inside lists, named as R would."""
    if isinstance(found, pd.DataFrame):
        yield name, found
    elif isinstance(found, Mapping):
        for key, each in found.items():
            yield from _frames(each, f"{name}${key}".removeprefix("$"))
    elif isinstance(found, list):
        for position, each in enumerate(found, start=1):
            yield from _frames(each, f"{name}[[{position}]]")
    elif hasattr(found, "to_pandas") and found.ndim == 2:
        yield name, found.to_pandas()


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _dates(days: Any, _: Mapping[str, Any]) -> Any:
    return pd.to_datetime(_floats(days), unit="D").strftime("%Y-%m-%d").array


def _times(seconds: Any, attributes: Mapping[str, Any]) -> Any:
    """As the clock showed them in their time zone, or in UTC if they name none."""
    zone = str(next(iter(attributes.get("tzone", ())), "")) or "UTC"
    times = pd.to_datetime(_floats(seconds), unit="s", utc=True)
    return times.tz_convert(zone).tz_localize(None).array


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pd.Categorical:
    """The library's own fails on a level that is NA."""
    levels = np.array([*map(as_text, np.asarray(attributes["levels"]).tolist()), ""], dtype=object)
    return pd.Categorical(levels[np.nan_to_num(_floats(codes)).astype(int) - 1])


def _long_integers(bits: Any, _: Mapping[str, Any]) -> Any:
    """data.table keeps long ids in the bits of floats, with the least integer for NA."""
    whole = np.asarray(bits, dtype=float).view(np.int64)
    return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)


_CLASSES: dict[Any, Any] = {
    "Date": _dates,
    "POSIXct": _times,
    "factor": _factor,
    "ordered": _factor,
    "integer64": _long_integers,
}
