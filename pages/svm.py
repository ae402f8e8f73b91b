"""How well can this be diagnosed?"""

import streamlit as st

from svmea_core.charts.performance import (
    confusion_chart,
    confusion_sentence,
    roc_chart,
    roc_sentence,
)
from svmea_core.study import tables, wording
from svmea_core.study.panels import picked
from svmea_core.study.steps.svm import SVM
from svmea_core.ui.cautions import show_cautions
from svmea_core.ui.display import show_chart, show_table
from svmea_core.ui.jobs import require_result
from svmea_core.ui.scores import show_scores
from svmea_core.ui.session import require_study
from svmea_core.ui.settings import show_settings
from svmea_core.ui.text import literal

st.title("SVM")
st.caption(
    "A support vector machine (SVM) learns the diagnosis from your patients. "
    "How well does it do on patients that it has not seen?"
)
study = require_study()
body = st.container()
show_settings(study)

with body:
    require_result(SVM, "Train the SVM")
    cohort, panel = study.cohort, picked(study)
    held_out = panel.validated.held_out

    st.subheader(literal(wording.headline(study, panel)), anchor=False)
    if panel.offer:
        st.markdown(literal(f"Its tests: {', '.join(wording.list_tests(panel.names, 15))}."))
    show_cautions(study, panel)
    show_scores(held_out)
    st.caption(" ".join([wording.validation_note(study, panel), *wording.scale_notes(study)]))

    left, right = st.columns(2, gap="large")
    with left:
        show_chart(confusion_chart(held_out, cohort), confusion_sentence(held_out, cohort))
    with right:
        show_chart(roc_chart(held_out, cohort), roc_sentence(held_out))
    st.markdown(literal(wording.threshold_sentence(study, panel)))
    if len(cohort.classes) > 2:
        show_table(tables.class_table(study, panel), "classes")
