"""The views of the Prototypes page."""

import numpy as np
import streamlit as st

from svmea_core.charts.prototypes import (
    MOST_BARS,
    importance_chart,
    progress_sentence,
    search_chart,
    thresholds_chart,
)
from svmea_core.charts.pruning import MOST_PROTOTYPES, pruning_chart, remaining_chart
from svmea_core.data.cohort import Cohort
from svmea_core.data.names import without_unit
from svmea_core.prototypes import wording
from svmea_core.prototypes.pruning import prune, validate_pruning
from svmea_core.prototypes.stability import records, svm_importance, variation
from svmea_core.prototypes.validation import Extracted
from svmea_core.svm.model import Validated
from svmea_core.ui.display import show_chart, show_table
from svmea_core.ui.fields import choose
from svmea_core.ui.text import literal

MOST_CARDS = 6
CARD_LINES = 8
SHOWN_AT_FIRST = 4
MOST_SHOWN = 16


def show_cards(extracted: Extracted, cohort: Cohort) -> None:
    model = extracted.model
    names = wording.prototype_names(model, cohort.classes)
    shown = list(range(len(names)))
    if len(shown) > MOST_CARDS:
        ranked = np.argsort(-extracted.covered, kind="stable")
        leaders = ranked[np.sort(np.unique(model.labels[ranked], return_index=True)[1])]
        commonest = np.r_[leaders, ranked[~np.isin(ranked, leaders)]][:MOST_CARDS]  # of each class
        label = f"Prototypes to show, of {len(shown)}"
        shown = st.multiselect(label, shown, sorted(commonest.tolist()), names.__getitem__)
    across = 2 if len(shown) in (2, 4) else 3
    for place, k in enumerate(shown):
        if place % across == 0:
            cards = st.columns(across, border=True)
        cared = [j for j in extracted.ranking if model.cares[k, j]]
        lines = [
            f"- {literal(without_unit(model.attributes[j].name))}: "
            f"**{literal(model.attributes[j].show(model.values[k, j]))}**"
            for j in cared[:CARD_LINES]
        ]
        if len(cared) > CARD_LINES:
            lines.append(f"- and {len(cared) - CARD_LINES:,} more, under “In full”")
        sentence = literal(wording.portrait(model, k, cohort.classes, subject="It"))
        card = cards[place % across]
        card.markdown("\n\n".join([f"#### {literal(names[k])}", "\n".join(lines), sentence]))
        card.caption(wording.record_sentence(extracted, k, records(extracted, cohort)[k]))


def show_thresholds(extracted: Extracted, cohort: Cohort) -> None:
    """Two prototypes side by side, with a choice of which and on which attributes."""
    model, pair = extracted.model, _choose_pair(extracted, cohort)
    shown = extracted.ranking.tolist()
    if len(cohort.classes) > 2:  # what matters overall may not part these two
        apart = model.shares_between(model.values[[pair[0]]], *pair)[0]
        shown = np.argsort(-apart, kind="stable").tolist()
    if len(shown) > SHOWN_AT_FIRST:
        shown = st.multiselect(
            f"Attributes to show, of {len(shown):,} (most important first)",
            shown,
            shown[:SHOWN_AT_FIRST],
            model.names.__getitem__,
            max_selections=MOST_SHOWN,
        )
    if shown:
        sentence = wording.thresholds_sentence(extracted, pair, cohort.classes, shown[0])
        show_chart(thresholds_chart(extracted, cohort, pair, tuple(shown)), sentence)
    st.markdown(
        "**How the votes vary.** Each fold rebuilt the panel, the SVM and the prototypes without "
        "some of the patients. Trust a vote that most folds repeat."
    )
    varied = variation(extracted, cohort, pair)
    show_table(wording.variation_table(extracted, varied, pair, cohort.classes), "votes")


def show_importance(extracted: Extracted, validated: Validated, cohort: Cohort) -> None:
    with st.spinner("Shuffling each attribute"):
        own = svm_importance(extracted, validated.model, cohort)
    chart = importance_chart(extracted, validated.model, cohort)
    show_chart(chart, wording.importance_sentence(extracted, own))


def show_pruning(extracted: Extracted, validated: Validated, cohort: Cohort) -> None:
    pruning = validate_pruning(extracted, validated, cohort)
    st.markdown(
        "Pruning drops the thresholds on which a prototype hardly differs from the others. "
        + wording.suggestion_sentence(pruning)
    )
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
    position, model = levels.index(level), extracted.model
    left, right = st.columns(2)
    with left:
        sentence = wording.pruning_sentence(pruning, position, model.cares.size)
        show_chart(pruning_chart(pruning, position), sentence, key="pruning")
    with right:
        sentence = wording.remaining_sentence(prune(model, level))
        show_chart(remaining_chart(extracted, cohort, level), sentence, key="remaining")
        if len(model.labels) > MOST_PROTOTYPES or len(model.names) > MOST_BARS:
            st.caption(
                f"At most {MOST_PROTOTYPES} prototypes and {MOST_BARS} attributes are drawn. "
                "The table has them all."
            )
    show_values(extracted, cohort, "pruned prototypes", level)


def show_details(extracted: Extracted, cohort: Cohort) -> None:
    show_values(extracted, cohort, "prototypes")
    st.subheader("Fidelity by diagnosis", anchor=False)
    show_table(wording.fidelity_table(extracted, cohort.classes), "fidelity")
    st.subheader("How the search went", anchor=False)
    show_chart(search_chart(extracted), progress_sentence(extracted.trace))


def show_values(extracted: Extracted, cohort: Cohort, name: str, level: float = 0) -> None:
    show_table(wording.prototype_table(extracted, cohort.classes, level), name)


def _choose_pair(extracted: Extracted, cohort: Cohort) -> tuple[int, int]:
    model, (first, second) = extracted.model, extracted.pair
    if len(model.labels) > 2:
        names = {
            k: f"{name}, nearest to {extracted.covered[k] / len(cohort):.0%} of patients"
            for k, name in enumerate(wording.prototype_names(model, cohort.classes))
        }
        left, right = st.columns(2)
        with left:
            first = choose("Compare", names, first)
        rivals = {k: name for k, name in names.items() if model.labels[k] != model.labels[first]}
        with right:
            second = choose("With", rivals, second if second in rivals else min(rivals))
    return first, second
