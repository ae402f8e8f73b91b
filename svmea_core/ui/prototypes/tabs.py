"""The widgets of the Prototypes page's tabs."""

import streamlit as st

from svmea_core.data.cohort import Cohort
from svmea_core.prototypes.pruning_curve import validate_pruning
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.panels import picked
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.fields import choose
from svmea_core.views.explanation.importance import importance_view
from svmea_core.views.explanation.prototypes import commonest, portraits_view, prototype_names
from svmea_core.views.explanation.pruning import pruning_view, suggestion_view
from svmea_core.views.explanation.thresholds import SHOWN_AT_FIRST, parting, thresholds_view

MOST_SHOWN = 16


def show_portraits(study: Study) -> None:
    extracted = study[PROTOTYPES]
    names, shown = prototype_names(extracted.model, study.cohort.classes), commonest(extracted)
    if len(names) > len(shown):
        label = f"Prototypes to show, of {len(names)}"
        shown = st.multiselect(label, range(len(names)), shown, names.__getitem__)
    show(portraits_view(study, shown))


def show_thresholds(study: Study) -> None:
    pair = _choose_pair(study[PROTOTYPES], study.cohort)
    shown = parting(study, pair)
    if len(shown) > SHOWN_AT_FIRST:
        shown = st.multiselect(
            f"Attributes to show, of {len(shown):,} (most important first)",
            shown,
            shown[:SHOWN_AT_FIRST],
            study[PROTOTYPES].model.names.__getitem__,
            max_selections=MOST_SHOWN,
        )
    show(thresholds_view(study, pair, shown))


def show_importance(study: Study) -> None:
    with st.spinner("Shuffling each attribute"):
        blocks = list(importance_view(study))
    show(blocks)


def show_pruning(study: Study) -> None:
    pruning = validate_pruning(study[PROTOTYPES], picked(study).validated, study.cohort)
    show(suggestion_view(pruning))
    levels = pruning.levels.tolist()
    level = st.slider(
        "Pruning level",
        0.0,
        levels[-1],
        levels[pruning.suggested],
        step=levels[1],
        format="%g%%",
        help="It changes this view only. Patients are explained with the whole prototypes.",
    )
    show(pruning_view(study, pruning, levels.index(level)))


def _choose_pair(extracted: Extracted, cohort: Cohort) -> tuple[int, int]:
    model, (first, second) = extracted.model, extracted.pair
    if len(model.labels) > 2:
        names = {
            k: f"{name}, nearest to {extracted.covered[k] / len(cohort):.0%} of patients"
            for k, name in enumerate(prototype_names(model, cohort.classes))
        }
        left, right = st.columns(2)
        with left:
            first = choose("Compare", names, first)
        rivals = {k: name for k, name in names.items() if model.labels[k] != model.labels[first]}
        with right:
            second = choose("With", rivals, second if second in rivals else min(rivals))
    return first, second
