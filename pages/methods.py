"""How do the published methods compare on my data?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from svmea_core.study.steps.comparison import entries
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.methods import offer_comparison, show_method_choices
from svmea_core.ui.session import require_study, stop_page
from svmea_core.ui.tabs import show_folds
from svmea_core.views.methods.comparison import comparison_view, curves_view, scores_view, uses_view

DETAILS: dict[str, Callable[[Study], object]] = {
    "ROC curves": curves_view,
    "When to use each": uses_view,
    "Choose methods": show_method_choices,
}

st.title("Methods")
st.caption("Compare the published methods that svmea builds on, using your patients.")
study = require_study()

if not entries(study):
    offer_comparison(study)
    show_folds({"Choose methods": partial(show_method_choices, study)})
    stop_page()

show(comparison_view(study), scores_view(study))
with st.container():  # so that the folds keep their place when a button comes or goes
    offer_comparison(study)
show_folds({name: partial(detail, study) for name, detail in DETAILS.items()})
