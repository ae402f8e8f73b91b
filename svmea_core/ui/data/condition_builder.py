"""Controls that build a condition from a column, a comparison and a value."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from svmea_core.data.shape.conditions import EQUALITY, PRESENCE, Comparison, Sign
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


def build_comparison(table: Table, names: Sequence[str], key: str) -> Comparison | None:
    """A row of controls on one of these columns. None until all of them are filled in."""
    first, second, third = st.columns([3, 2, 2], vertical_alignment="bottom")
    name = first.selectbox("Column", names, None, key=f"{key} column", placeholder="Choose")
    if name is None:
        return None
    column = table.columns[name]
    numeric = isinstance(column, np.ndarray)
    signs = list(_WORDS) if numeric else [*EQUALITY, *PRESENCE]
    sign = second.selectbox(
        "Comparison", signs, format_func=_WORDS.__getitem__, key=f"{key} sign {numeric}"
    )
    if sign in PRESENCE:
        return Comparison(name, sign)
    value: float | str | None
    if isinstance(column, np.ndarray):
        value = third.number_input("Value", value=None, format="%g", key=f"{key} number {name}")
    else:
        labels = column.categories.tolist()
        value = third.selectbox("Value", labels, None, key=f"{key} {name}", placeholder="Choose")
    return None if value is None else Comparison(name, sign, value)
