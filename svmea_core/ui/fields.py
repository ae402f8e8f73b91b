"""Widgets that show a value of the study. They have lasting keys, or each change would make a new
widget and take the keyboard's focus away."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st


def following(key: str, value: object) -> str:
    """The key, for a widget that returns `value` until the visitor or the study changes it."""
    followed = f"{key} followed"
    if key not in st.session_state or st.session_state.get(followed) != value:
        st.session_state[key] = st.session_state[followed] = value
    return key


def bound(key: str, value: object, keep: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands a new one to `keep` before the page
    is drawn."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def choose[V](label: str, options: Mapping[V, str], current: V, **more: Any) -> V:
    key = following(label, current)
    return st.selectbox(label, list(options), format_func=options.__getitem__, key=key, **more)


def switch(label: str, current: bool, **more: Any) -> bool:
    return st.toggle(label, key=following(label, current), **more)


def count(label: str, limits: tuple[int, int], current: int, **more: Any) -> int:
    return st.number_input(label, *limits, key=following(label, current), **more)
