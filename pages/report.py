"""What do I take to the committee?"""

from functools import partial

import streamlit as st

from svmea_core.report.page import report_html
from svmea_core.study.steps.plans import REPORT_STEPS
from svmea_core.study.storage.prototypes_file import prototypes_json
from svmea_core.ui.display import show
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.saving import HOLDS_PATIENTS, file_name, offer_save
from svmea_core.ui.session import require_study
from svmea_core.views.evidence.verdict import decision_view

st.title("Report")
st.caption("What do I take to the committee?")
study = require_study()
require_front(study)
require_results(REPORT_STEPS, "Prepare the report")

show(decision_view(study))

report, whole, prototypes = st.columns(3, border=True)
with report:
    offer_download(
        "Download the report",
        partial(report_html, study),
        file_name(study, " report.html"),
        type="primary",
        icon=":material/description:",
    )
    st.markdown(
        "One page for the committee, then the detail and the methods for a statistician. It works "
        "offline; print it from your browser for a PDF."
    )
    st.caption("It holds no patient rows.")
with whole:
    offer_save("report")
    st.markdown("The table, prices, settings and results, to open again on the Data page.")
    st.caption(HOLDS_PATIENTS)
with prototypes:
    offer_download(
        "Download the prototypes",
        partial(prototypes_json, study),
        file_name(study, " prototypes.json"),
        icon=":material/share:",
    )
    st.markdown(
        "A small model for a colleague, who can diagnose patients with it from svmea's "
        "command line."
    )
    st.caption("It holds the prototypes and each attribute's percentiles, and no patient rows.")
