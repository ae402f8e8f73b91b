"""Can the other tests really be dropped? For whom does it fail?"""

from functools import partial

import streamlit as st

from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.cases import CASES
from svmea_core.ui.evidence import tabs
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_tabs
from svmea_core.views.evidence.baselines import baselines_view
from svmea_core.views.evidence.each_test import each_test_view

TABS: dict[str, tabs.Tab] = {
    "Verdict": tabs.show_verdict,
    "Threshold": tabs.show_threshold,
    "Probabilities": tabs.show_probabilities,
    "Baselines": tabs.after(BASELINES, "Fit the baselines", baselines_view),
    "Subgroups": tabs.show_subgroups,
    "Second table": tabs.show_external,
    "Each test": tabs.after(CASES, "Weigh each test", each_test_view),
}

st.title("Evidence")
st.caption("Can the other tests really be dropped? Every figure comes from held-out patients.")
study = require_study()
require_front(study)

show_tabs({name: partial(tab, study) for name, tab in TABS.items()}, "evidence")
