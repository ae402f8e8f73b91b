"""How do the published methods compare on my data?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from svmea_core.study.steps.comparison import entries
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.methods import offer_comparison, show_method_choices
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_tabs
from svmea_core.views.methods.comparison import comparison_view, curves_view, scores_view, uses_view

TABS: dict[str, Callable[[Study], object]] = {
    "Scores": scores_view,
    "ROC curves": curves_view,
    "When to use each": uses_view,
    "Choose methods": show_method_choices,
}

st.title("Methods")
st.caption(
    "For a statistician or a reviewer. svmea builds on a book (Stoean and Stoean, 2014) and a "
    "paper (2015). How do their methods do on your patients, beside svmea's recommendation?"
)
study = require_study()

if not entries(study):
    offer_comparison(study)
    show_method_choices(study)
    st.stop()

show(comparison_view(study))
with st.container():  # so that the tabs keep their place when a button comes or goes
    offer_comparison(study)
show_tabs({name: partial(tab, study) for name, tab in TABS.items()}, "methods")
