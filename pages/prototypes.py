"""What does each class look like, at which thresholds, and which attributes matter?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.prototypes import tabs
from svmea_core.ui.prototypes.extraction import require_prototypes, show_prototype_settings
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_tabs
from svmea_core.views.explanation.prototypes import (
    WHAT_THEY_ARE,
    details_view,
    fidelity_view,
    values_view,
)

TABS: dict[str, Callable[[Study], object]] = {
    "Cards": tabs.show_portraits,
    "Thresholds": tabs.show_thresholds,
    "Importance": tabs.show_importance,
    "Pruning": tabs.show_pruning,
    "In full": details_view,
}

st.title("Prototypes")
st.caption(WHAT_THEY_ARE)
study = require_study()
body = st.container()
show_prototype_settings(study)

with body:
    first, second = require_prototypes(study).pair
    show(fidelity_view(study))
    if first == second:  # one class only, so there is nothing to compare
        show(values_view(study))
    else:
        show_tabs({name: partial(tab, study) for name, tab in TABS.items()}, "prototype view")
