"""Tabs that draw only the open one, and leave the rest of the page alone when it changes."""

from collections.abc import Callable, Iterator, Mapping

import streamlit as st

from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.server.jobs import Job
from svmea_core.ui.session import visitor

Views = Mapping[str, Callable[[], object]]


def show_tabs(views: Views, key: str) -> None:
    """`views` maps each tab's label to a view, or to a function that fills the tab itself."""
    _show_open_tab(views, key, _shown())


def _shown() -> tuple[Study | None, Job | None]:
    guest = visitor()
    return guest.study, guest.job


@st.fragment
def _show_open_tab(views: Views, key: str, drawn_for: tuple[Study | None, Job | None]) -> None:
    if _shown() != drawn_for:  # a widget in the tab, or another window, has changed the study
        st.rerun()
    tabs = st.tabs(list(views), key=key, on_change="rerun")
    for tab, fill in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                if isinstance(blocks := fill(), Iterator):
                    show(blocks)
