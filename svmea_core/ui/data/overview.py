"""The cohort at a glance, on the Data page."""

import streamlit as st

from svmea_core.data.dataset import Dataset
from svmea_core.data.profile import most_different
from svmea_core.ui.display import show
from svmea_core.ui.tabs import show_tabs
from svmea_core.views.data.cohort import classes_view, contrasts_view
from svmea_core.views.data.flow import shaping_view


def show_overview(data: Dataset) -> None:
    shaped = bool(data.steps.joins) or data.flow[0].rows > data.flow[-1].rows
    views = {
        "The patients": lambda: shaping_view(data) if shaped else classes_view(data),
        "How the classes differ": lambda: _show_differences(data),
    }
    show_tabs(views, "overview")


def _show_differences(data: Dataset) -> None:
    ranked = most_different(data)
    shown = st.multiselect(
        "Attributes, the most different first", ranked, ranked[:2], max_selections=24
    )
    show(contrasts_view(data, shown))
