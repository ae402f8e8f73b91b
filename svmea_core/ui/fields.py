"""Widgets that show a value of the study. They have lasting keys, or each change would make a new
widget and take the keyboard's focus away.

Streamlit sends a value from session state just once. A browser that is still loading the widget
misses it, and then reports the widget's default as the visitor's choice. So each value here is
either set on every run, or has `persist_state`, which repeats it until the browser has answered.
"""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from svmea_core.ui.session import current_study


def following(name: str, value: object) -> dict[str, Any]:
    """Arguments for a widget that returns `value` until the visitor or the study changes it."""
    # Under a key that a widget on another page has too, that widget's value would be kept.
    study, key, followed = current_study(), f"field {name}", f"followed {name}"
    shown = value, study and id(study.data.export)  # so a refused entry never reaches another table
    if key not in st.session_state or st.session_state.get(followed) != shown:
        st.session_state[key], st.session_state[followed] = value, shown
    return {"key": key, "persist_state": "session"}


def bound(key: str, value: object, keep: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands a new one to `keep` before the page
    is drawn."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def bound_in_series(key: str, value: object, keep: Callable[[Any], object]) -> dict[str, Any]:
    """As `bound`, for fields that are filled in one after another: setting an unchanged value
    would wipe what has just been typed into the next."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {
        "key": key,
        "on_change": lambda: keep(st.session_state[key]),
        "persist_state": "session",
    }


def choose[V](label: str, options: Mapping[V, str], current: V, **more: Any) -> V:
    field = following(label, current)
    return st.selectbox(label, list(options), format_func=options.__getitem__, **field, **more)


def switch(label: str, current: bool, **more: Any) -> bool:
    return st.toggle(label, **following(label, current), **more)


def count(label: str, limits: tuple[int, int], current: int, **more: Any) -> int:
    low, high = limits
    return st.number_input(label, low, high, **following(label, current), **more)
