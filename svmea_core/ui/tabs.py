"""Tabs and folds. Only what is open is drawn, and the rest of the page is left alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.server.jobs import Job
from svmea_core.ui.session import visitor

Views = Mapping[str, Callable[[], object]]


def show_tabs(views: Views, key: str) -> None:
    """`views` maps each tab's label to a view, or to a function that fills the tab itself."""
    _show_open(views, partial(st.tabs, list(views), key=key, on_change="rerun"), _shown())


def show_folds(views: Views) -> None:
    """As `show_tabs`, for detail that starts out hidden."""

    def folds() -> list[Any]:
        return [st.expander(label, key=f"fold {label}", on_change="rerun") for label in views]

    _show_open(views, folds, _shown())


def _shown() -> tuple[Study | None, Job | None]:
    guest = visitor()
    return guest.study, guest.job


@st.fragment
def _show_open(
    views: Views, draw: Callable[[], Sequence[Any]], drawn_for: tuple[Study | None, Job | None]
) -> None:
    if _shown() != drawn_for:  # a widget in here, or another window, has changed the study
        st.rerun()
    for place, fill in zip(draw(), views.values(), strict=True):
        if place.open:
            with place:
                if isinstance(blocks := fill(), Iterator):
                    show(blocks)
