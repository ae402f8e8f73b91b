"""How do the published methods compare on my data?"""

import streamlit as st

from svmea_core.charts.methods import (
    roc_overlay,
    roc_overlay_sentence,
    scores_chart,
    scores_sentence,
)
from svmea_core.study import comparison_wording
from svmea_core.study.steps import comparison
from svmea_core.ui.display import show_chart, show_table
from svmea_core.ui.methods import offer_comparison, show_method_choices, show_uses
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_tabs
from svmea_core.ui.text import literal

st.title("Methods")
st.caption(
    "For a statistician or a reviewer. svmea builds on a book (Stoean and Stoean, 2014) and a "
    "paper (2015). How do their methods do on your patients, beside svmea's recommendation?"
)
study = require_study()
entries = comparison.entries(study)

if not entries:
    offer_comparison(study)
    show_method_choices(study)
    st.stop()

st.subheader(literal(comparison_wording.comparison_headline(study)), anchor=False)
show_table(comparison_wording.methods_table(study), "methods")
with st.container():  # so that the tabs keep their place when a button comes or goes
    offer_comparison(study)
views = {
    "Scores": lambda: show_chart(scores_chart(study), scores_sentence(study)),
    "ROC curves": lambda: show_chart(roc_overlay(study), roc_overlay_sentence(study)),
    "When to use each": lambda: show_uses(study),
    "Choose methods": lambda: show_method_choices(study),
}
show_tabs(views, "methods")
st.caption(" ".join(comparison_wording.comparison_notes(study)))
