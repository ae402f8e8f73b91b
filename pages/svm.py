"""How well can this be diagnosed?"""

import streamlit as st

from svmea_core.study.steps.svm import SVM
from svmea_core.ui.display import show
from svmea_core.ui.jobs import require_result
from svmea_core.ui.panels.forming_front import require_pick
from svmea_core.ui.session import require_study
from svmea_core.ui.settings import show_settings
from svmea_core.views.panels.performance import performance_view

st.title("Support vector machine (SVM)")
study = require_study()
body = st.container()
show_settings(study)

with body:
    require_result(SVM, "Train the SVM")
    require_pick(study)
    show(performance_view(study))
