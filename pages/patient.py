"""Why this diagnosis for this patient, and what would change it?"""

import streamlit as st

from svmea_core.ui.patient.explanation import show_new_patient, show_study_patient
from svmea_core.ui.patient.scored_file import show_batch
from svmea_core.ui.patient.stages import show_staged_patient
from svmea_core.ui.prototypes.extraction import require_prototypes
from svmea_core.ui.session import require_study

VIEWS = {
    "A patient of the study": show_study_patient,
    "A new patient": show_new_patient,
    "A new patient, in stages": show_staged_patient,
    "A file of patients": show_batch,
}

st.title("Patient")
study = require_study()
require_prototypes(study)

view = st.segmented_control(
    "Whom to diagnose",
    list(VIEWS),
    default=next(iter(VIEWS)),
    required=True,
    key="whom to diagnose",
    persist_state="session",
    label_visibility="collapsed",
)
VIEWS[view](study)
