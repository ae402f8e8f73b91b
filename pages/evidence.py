"""Can the other tests really be dropped? For whom does it fail?"""

from functools import partial

import streamlit as st

from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.cases import CASES
from svmea_core.ui.evidence import tabs
from svmea_core.ui.evidence.todays_practice import ask_today, require_today
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_folds
from svmea_core.views.evidence.baselines import baselines_view
from svmea_core.views.evidence.each_test import each_test_view

DETAILS: dict[str, tabs.Tab] = {
    "Today's practice, and the loss you would accept": ask_today,
    "Threshold and prevalence": tabs.show_threshold,
    "Subgroups": tabs.show_subgroups,
    "A second table": tabs.show_external,
    "The case for each test": tabs.after(CASES, "Weigh each test", each_test_view),
    "Calibration and decision curves": tabs.show_probabilities,
    "Simpler models": tabs.after(BASELINES, "Fit the baselines", baselines_view),
    "Held-out predictions": tabs.offer_predictions,
}

st.title("Evidence")
study = require_study()
require_front(study)
require_today(study)

tabs.show_verdict(study)
show_folds({name: partial(detail, study) for name, detail in DETAILS.items()})
