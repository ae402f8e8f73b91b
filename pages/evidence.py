"""Can the other tests really be dropped? For whom does it fail?"""

from functools import partial

import streamlit as st

from svmea_core.ui.evidence import tabs
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_tabs

VIEWS = {
    "Verdict": tabs.show_verdict,
    "Threshold": tabs.show_threshold,
    "Probabilities": tabs.show_probabilities,
    "Baselines": tabs.show_baselines,
    "Subgroups": tabs.show_subgroups,
    "Second table": tabs.show_external,
    "Each test": tabs.show_tests,
}

st.title("Evidence")
st.caption("Can the other tests really be dropped? Every figure comes from held-out patients.")
study = require_study()
require_front(study)

show_tabs({name: partial(show, study) for name, show in VIEWS.items()}, "evidence")
