"""Widgets that show a value of the study, and change it only when the visitor does.

With every click and every poll for progress, the browser reports the value of each widget, and
Streamlit takes any difference for a choice. Two kinds of report are no choice:

- One that left before the study's new value arrived. So a change that did not come from the widget
  makes a new widget. Its own changes do not, or it would lose the keyboard's focus.
- The default of a widget that was still loading when its value was sent. `persist_state` has the
  value sent again until the browser has answered.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from svmea_core.ui.session import current_study

Keep = Callable[[Any], object]


@dataclass
class Field:
    """What a browser tab remembers of one widget."""

    name: str
    shown: object = None
    renewals: int = 0
    edited: bool = False  # since it was last drawn

    @property
    def key(self) -> str:
        return f"field {self.name} {self.renewals}"


def following(name: str, value: object, keep: Keep | None = None) -> dict[str, Any]:
    """Arguments for a widget that returns `value` until the visitor or the study changes it.

    `keep` gets the visitor's change before the page is drawn.
    """
    state, study = st.session_state, current_study()
    field = state.setdefault("fields", {}).setdefault(name, Field(name))
    shown = value, study and id(study.data.export)  # so a refused entry never reaches another table
    if field.key not in state or field.shown != shown:
        if state.get(field.key, value) != value and not field.edited:
            del state[field.key]
            field.renewals += 1
        state[field.key] = value
    field.shown, field.edited = shown, False
    key = field.key

    def changed() -> None:
        if keep and key == field.key:
            field.edited = True
            keep(state[key])

    return {"key": key, "persist_state": "session", "on_change": keep and changed}


def bound(name: str, value: object, keep: Keep, *, resend: bool = True) -> dict[str, Any]:
    """As `following`, but a change that the study did not take is taken back.

    Without `resend`, an unchanged value is not sent again, which in a series of fields could wipe
    what has just been typed into the next. A list whose labels may change needs it.
    """
    arguments = following(name, value, keep)
    if resend or st.session_state[arguments["key"]] != value:
        st.session_state[arguments["key"]] = value
    return arguments


def choose[V](label: str, options: Mapping[V, str], current: V, **more: Any) -> V:
    values, field = list(options), following(label, current)
    fallback = values.index(current)  # for a report of a label that has since changed
    return st.selectbox(label, values, fallback, options.__getitem__, **field, **more)


def switch(label: str, current: bool, **more: Any) -> bool:
    return st.toggle(label, **following(label, current), **more)


def count(label: str, limits: tuple[int, int], current: int, **more: Any) -> int:
    low, high = limits
    return st.number_input(label, low, high, **following(label, current), **more)
