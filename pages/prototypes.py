"""What does each class look like, at which thresholds, and which attributes matter?"""

import streamlit as st

from svmea_core.prototypes import wording
from svmea_core.study.panels import picked
from svmea_core.ui.prototypes import tabs as views
from svmea_core.ui.prototypes.extraction import require_prototypes, show_prototype_settings
from svmea_core.ui.scores import show_estimate
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_tabs
from svmea_core.ui.text import literal

st.title("Prototypes")
st.caption(
    "A prototype is a textbook patient of one class, as the SVM sees it, not an average one. "
    "Each real patient gets the diagnosis of the prototype that they most resemble."
)
study = require_study()
body = st.container()
show_prototype_settings(study)

with body:
    extracted = require_prototypes(study)
    cohort, panel = study.cohort, picked(study)

    st.subheader(f"{panel.name}: {wording.headline(extracted)}", anchor=False)
    for caution in wording.cautions(extracted, cohort.classes):
        st.warning(literal(caution), icon=":material/warning:")
    with st.container(horizontal=True):
        show_estimate(
            "Fidelity to the SVM",
            extracted.fidelity,
            "The share of patients to whom the prototypes and the SVM give the same diagnosis.",
        )
        show_estimate(
            "Prototypes' accuracy",
            extracted.accuracy,
            "The share of patients whom the prototypes diagnose correctly.",
        )
        show_estimate(
            "SVM's accuracy",
            extracted.svm_accuracy,
            "The share of the same patients whom the SVM diagnoses correctly.",
        )
    st.caption(wording.validation_note(extracted))

    if extracted.pair[0] == extracted.pair[1]:  # one class only, so there is nothing to compare
        views.show_values(extracted, cohort, "prototypes")
        st.stop()

    tabs = {
        "Cards": lambda: views.show_cards(extracted, cohort),
        "Thresholds": lambda: views.show_thresholds(extracted, cohort),
        "Importance": lambda: views.show_importance(extracted, panel.validated, cohort),
        "Pruning": lambda: views.show_pruning(extracted, panel.validated, cohort),
        "In full": lambda: views.show_details(extracted, cohort),
    }
    show_tabs(tabs, "prototype view")
