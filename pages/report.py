"""What do I take to the committee?"""

from functools import partial

import streamlit as st

from svmea_core.report.page import report_html
from svmea_core.study import wording
from svmea_core.study.evidence.verdict import picked_verdict, todays_panel
from svmea_core.study.evidence.wording import (
    NOTHING_TO_JUDGE,
    change_sentence,
    harm_sentence,
    money_sentence,
)
from svmea_core.study.panels import picked
from svmea_core.study.steps.plans import REPORT_STEPS
from svmea_core.study.storage.prototypes_file import prototypes_json
from svmea_core.ui.cautions import show_cautions
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.evidence.tabs import show_outcome
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.saving import HOLDS_PATIENTS, file_name, offer_save
from svmea_core.ui.session import require_study
from svmea_core.ui.text import literal

st.title("Report")
st.caption("What do I take to the committee?")
study = require_study()
require_front(study)
require_results(REPORT_STEPS, "Prepare the report")

st.subheader(literal(wording.headline(study, picked(study), todays_panel(study))), anchor=False)
show_cautions(study, picked(study))
if verdict := picked_verdict(study):
    show_outcome(verdict)
    points = [change_sentence(study), money_sentence(study, verdict), harm_sentence(study, verdict)]
    st.markdown("\n".join(f"- {literal(point)}" for point in points))
else:
    st.info(NOTHING_TO_JUDGE, icon=":material/info:")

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
