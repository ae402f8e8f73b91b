"""How is the diagnosis reached by hand, and what does each class look like?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from svmea_core.study.study import Study
from svmea_core.ui.prototypes import folds
from svmea_core.ui.prototypes.card import show_card, show_stage_cards
from svmea_core.ui.prototypes.extraction import require_prototypes, show_prototype_settings
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_folds
from svmea_core.views.explanation.prototypes import details_view, values_view

COMPARISONS: dict[str, Callable[[Study], object]] = {
    "Turning points": folds.show_thresholds,
    "Importance": folds.show_importance,
    "Pruning": folds.show_pruning,
}
FOLDS: dict[str, Callable[[Study], object]] = {
    "Every value": values_view,
    **COMPARISONS,
    "Fidelity to the SVM": details_view,
    "A card for each stage": show_stage_cards,
}

st.title("Prototypes")
study = require_study()
body = st.container()
show_prototype_settings(study)

with body:
    first, second = require_prototypes(study).pair
    show_card(study)
    folds.show_portraits(study)
    # One class has nothing to be compared with.
    titles = [title for title in FOLDS if first != second or title not in COMPARISONS]
    show_folds({title: partial(FOLDS[title], study) for title in titles})
