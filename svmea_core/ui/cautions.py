"""The warnings that go wherever a panel's figures are shown."""

import streamlit as st

from svmea_core.study.cautions import cautions
from svmea_core.study.panels import Panel
from svmea_core.study.study import Study
from svmea_core.ui.text import literal


def show_cautions(study: Study, panel: Panel) -> None:
    for caution in cautions(study, panel):
        st.warning(literal(caution), icon=":material/warning:")
