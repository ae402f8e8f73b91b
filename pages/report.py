"""What do I take to the committee?"""

from functools import partial

import streamlit as st

from svmea_core.report.page import report_html
from svmea_core.study.panels import picked
from svmea_core.study.steps.plans import REPORT_STEPS
from svmea_core.study.storage.prototypes_file import prototypes_json
from svmea_core.ui.display import show
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.prototypes.card import offer_card
from svmea_core.ui.saving import file_name, offer_save
from svmea_core.ui.session import require_study
from svmea_core.views.evidence.verdict import answer_view

st.title("Report")
study = require_study()
require_front(study)
require_results(REPORT_STEPS, "Prepare the report")

show(answer_view(study, picked(study)))

(report, card), (whole, prototypes) = st.columns(2, border=True), st.columns(2, border=True)
with report:
    offer_download(
        "Download the report",
        partial(report_html, study),
        file_name(study, " report.html"),
        type="primary",
        icon=":material/description:",
    )
    st.markdown("One page for the committee, then the detail for a statistician. No patient rows.")
with card:
    offer_card(study)
    st.markdown("A page to print, with a calculator for a phone. No patient rows.")
with whole:
    offer_save("report")
    st.markdown("Everything, to open again later. It holds your patients' rows.")
with prototypes:
    offer_download(
        "Download the prototypes",
        partial(prototypes_json, study),
        file_name(study, " prototypes.json"),
        icon=":material/share:",
    )
    st.markdown("A small model for a colleague who has svmea. No patient rows.")
