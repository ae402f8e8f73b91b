"""The fixed panels in figures, for two tabs of the Panels page."""

import streamlit as st

from svmea_core.charts.front import grid_chart, grid_sentence
from svmea_core.study import tables, wording
from svmea_core.study.panels import offered_panels, picked
from svmea_core.study.study import Study
from svmea_core.ui.display import show_chart, show_table


def show_bill(study: Study) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show_table(tables.bill_table(study, picked(study)), "bill")
    with right:
        show_table(tables.comparison_table(study, picked(study)), "comparison")
    _show_method(study)


def show_every_panel(study: Study) -> None:
    show_chart(grid_chart(study), grid_sentence(offered_panels(study)))
    show_table(tables.front_table(study), "front")
    _show_method(study)


def _show_method(study: Study) -> None:
    note = wording.validation_note(study, offered_panels(study)[0])
    st.caption(" ".join([note, *wording.scale_notes(study)]))
