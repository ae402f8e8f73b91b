"""Controls that build a condition from a column, a comparison and a value."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import streamlit as st

from svmea_core.data.shape.conditions import EQUALITY, PRESENCE, Comparison, Sign
from svmea_core.data.shape.dates import date_columns
from svmea_core.data.table import Table

_WORDS: dict[Sign, str] = {
    ">": "is above",
    ">=": "is at least",
    "<": "is below",
    "<=": "is at most",
    "=": "is",
    "!=": "is not",
    "is measured": "is measured",
    "is missing": "is missing",
}
_DATE_WORDS: dict[Sign, str] = {
    ">=": "is on or after",
    "<": "is before",
    "is measured": "is filled in",
    "is missing": "is missing",
}


def build_comparison(table: Table, names: Sequence[str], key: str) -> Comparison | None:
    """A row of controls on one of these columns. None until all of them are filled in."""
    first, second, third = st.columns([3, 2, 2], vertical_alignment="bottom")
    name = first.selectbox("Column", names, None, key=f"{key} column", placeholder="Choose")
    if name is None:
        return None
    column = table.columns[name]
    numeric = isinstance(column, np.ndarray)
    dated = name in date_columns(table)
    words = _DATE_WORDS if dated else _WORDS
    signs = list(words) if numeric or dated else [*EQUALITY, *PRESENCE]
    sign = second.selectbox(
        "Comparison", signs, format_func=words.__getitem__, key=f"{key} sign {signs}"
    )
    if sign in PRESENCE:
        return Comparison(name, sign)
    value: float | str | None
    if dated:
        day = third.date_input("Date", None, date(1900, 1, 1), date(2100, 1, 1), key=f"{key} date")
        value = day.isoformat() if day else None
    elif isinstance(column, np.ndarray):
        value = third.number_input("Value", value=None, format="%g", key=f"{key} number {name}")
    else:
        labels = column.categories.tolist()
        value = third.selectbox("Value", labels, None, key=f"{key} {name}", placeholder="Choose")
    return None if value is None else Comparison(name, sign, value)
