"""Fields for one patient's values, in their own units and category names."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.ui.text import literal

_EMPTY = "Not measured"


def patient_form(
    attributes: Sequence[Attribute],
    cohort: Cohort,
    key: str,
    start: np.ndarray | None = None,
    columns: int = 3,
) -> np.ndarray:
    """One value per attribute, NaN where left empty. Every edit reruns the page.

    The fields begin empty, or at `start`. Another `key` gives fresh fields.
    """
    values = np.full(len(attributes), np.nan) if start is None else start.astype(float)
    positions = cohort.positions(attribute.name for attribute in attributes)
    for index, attribute in enumerate(attributes):
        if index % columns == 0:
            cells = st.columns(columns, vertical_alignment="bottom") if columns > 1 else [st]
        with cells[index % columns].container():
            recorded = cohort.values[:, positions[index]]
            typed = _field(attribute, recorded, values[index], f"{key} {attribute.name}")
        values[index] = np.nan if typed is None else typed
    return values


def _field(attribute: Attribute, recorded: np.ndarray, start: float, key: str) -> float | None:
    label = literal(attribute.name)
    # A field can only be emptied if it was made empty, so its first value goes in as state.
    if key not in st.session_state and not np.isnan(start):
        st.session_state[key] = attribute.show(start) if attribute.categorical else float(start)
    if attribute.categorical:
        chosen = st.selectbox(
            label, attribute.categories, None, key=key, placeholder=_EMPTY, persist_state="session"
        )
        return None if chosen is None else attribute.categories.index(chosen)
    low, high = attribute.show(np.fmin.reduce(recorded)), attribute.show(np.fmax.reduce(recorded))
    return st.number_input(
        label,
        value=None,
        step=10.0**-attribute.decimals,
        format="%g",  # a fixed number of decimals would hide some of what was typed
        key=key,
        placeholder=_EMPTY,
        persist_state="session",
        help=literal(f"The study's patients range from {low} to {high}."),
    )
