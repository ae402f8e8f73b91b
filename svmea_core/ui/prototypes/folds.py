"""The widgets of the Prototypes page's folds."""

import streamlit as st

from svmea_core.data.cohort import Cohort
from svmea_core.prototypes.pruning_curve import validate_pruning
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.panels import picked
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.prototypes import PROTOTYPES, with_pruning
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.fields import bound, choose
from svmea_core.ui.session import require_study, set_study
from svmea_core.views.explanation.importance import importance_view
from svmea_core.views.explanation.prototypes import commonest, prototype_names, prototypes_view
from svmea_core.views.explanation.pruning import pruning_view, suggestion_view
from svmea_core.views.explanation.thresholds import SHOWN_AT_FIRST, parting, thresholds_view

MOST_SHOWN = 16


def show_portraits(study: Study) -> None:
    extracted = study[PROTOTYPES]
    names, shown = prototype_names(extracted.model, study.cohort.classes), commonest(extracted)
    place = st.container()
    if len(names) > len(shown):
        label = f"Prototypes to show, of {len(names)}"
        shown = st.multiselect(label, range(len(names)), shown, names.__getitem__)
    with place:
        show(prototypes_view(study, shown))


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
    levels, level = pruning.levels.tolist(), study.settings.prototypes.pruning
    slider, button = st.columns([3, 1], vertical_alignment="bottom")
    on_show = bound("pruning level", min(level, levels[-1]), _prune)
    slider.slider("Pruning level", 0.0, levels[-1], step=levels[1], format="%g%%", **on_show)
    suggested = levels[pruning.suggested]
    button.button(
        "Use the suggested level", on_click=_prune, args=[suggested], disabled=level == suggested
    )
    show(pruning_view(study, pruning))


def _prune(level: float) -> None:
    """Only the card is fitted again, which is too quick to be worth a job."""
    study = require_study()
    pruned = with_pruning(study, level)
    set_study(pruned.run(CARD) if study.get(PROTOTYPES) else pruned)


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
