"""The cohort at a glance, on the Data page."""

import streamlit as st

from svmea_core.charts.data import class_counts_chart, distribution_chart, missing_chart
from svmea_core.data.dataset import Dataset
from svmea_core.data.names import listed
from svmea_core.data.profile import most_different
from svmea_core.ui.display import show_chart
from svmea_core.ui.tabs import show_tabs
from svmea_core.ui.text import literal


def show_overview(data: Dataset) -> None:
    views = {
        "Classes": lambda: _show_classes(data),
        "How the classes differ": lambda: _show_differences(data),
        "Missing values": lambda: _show_gaps(data),
    }
    show_tabs(views, "overview")


def _show_classes(data: Dataset) -> None:
    figure, sentence = class_counts_chart(data)
    most = listed(most_different(data)[:3])
    show_chart(figure, f"{sentence} The classes differ most in {most}.", key="classes")


def _show_gaps(data: Dataset) -> None:
    if chart := missing_chart(data):
        show_chart(*chart, key="missing")
    else:
        st.markdown("No attribute has a missing value.")


def _show_differences(data: Dataset) -> None:
    ranked = most_different(data)
    shown = st.multiselect(
        "Attributes, the most different first", ranked, ranked[:2], max_selections=24
    )
    for position, name in enumerate(shown):
        if position % 2 == 0:
            cells = st.columns(2, border=True)
        with cells[position % 2]:
            st.markdown(f"**{literal(name)}**")
            show_chart(*distribution_chart(data, name), key=f"distribution {position}")
