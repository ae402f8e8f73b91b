"""One patient: their values beside the diagnosis and its explanations."""

from functools import partial

import numpy as np
import streamlit as st

from svmea_core.explain.explanation import Explainer, Explanation
from svmea_core.study.patient import explainer, find_row, identifier_names, row_sentence, row_values
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.patient.form import patient_form
from svmea_core.ui.tabs import show_folds
from svmea_core.ui.text import literal, refusals
from svmea_core.views.explanation.patient import flip_view
from svmea_core.views.explanation.reasons import diagnosis_view, figures_view, pyramid_view

MOST_FIELDS = 20  # shown unasked
_RESETS = "patient form resets"


def show_study_patient(study: Study) -> None:
    with st.container(horizontal=True):
        row = st.number_input("Row of the table", 1, len(study.data.table.frame), width=180) - 1
        typed = st.text_input("Or an identifier", width=220) if identifier_names(study) else ""
    with refusals():
        row = find_row(study, typed) if typed.strip() else row
        st.caption(literal(row_sentence(study, row)))
        key = f"row {row} of {study.data.fingerprint}"
        _show_patient(explainer(study), key, row_values(study, row))


def show_new_patient(study: Study) -> None:
    source = explainer(study)
    _show_patient(source, f"new for {study.data.fingerprint}", np.full(len(source.ranking), np.nan))


def _show_patient(source: Explainer, key: str, recorded: np.ndarray) -> None:
    left, right = st.columns([1, 3], gap="medium")
    with left:
        values = _edit(source, f"{key} {st.session_state.get(_RESETS, 0)}", recorded)
    with right:
        case = source.examine(values)
        if case is None:
            st.info(
                "No diagnosis: none of the panel's values is given. Enter at least one.",
                icon=":material/info:",
            )
            return
        with st.container():  # so that a caution that comes or goes moves no widget below it
            show(diagnosis_view(case, source.examine(recorded)))
        _show_explanations(case)


def _edit(source: Explainer, key: str, recorded: np.ndarray) -> np.ndarray:
    """The patient's values as they stand in the form."""
    attributes, shown = source.svm.attributes, list(range(len(recorded)))
    if len(shown) > MOST_FIELDS:
        shown, others = (part.tolist() for part in np.split(source.ranking, [MOST_FIELDS]))
        label = f"Showing the {MOST_FIELDS} most important of {len(recorded):,} tests. Add:"
        shown = [
            *shown,
            *st.multiselect(label, others, None, source.svm.names.__getitem__),
        ]
    values, fields = recorded.copy(), [attributes[index] for index in shown]
    values[shown] = patient_form(fields, source.cohort, key, recorded[shown], columns=1)
    if not np.array_equal(values, recorded, equal_nan=True):
        label = "Clear the form" if np.isnan(recorded).all() else "Back to the recorded values"
        st.button(label, on_click=_reset, icon=":material/undo:")
    return values


def _reset() -> None:
    st.session_state[_RESETS] = st.session_state.get(_RESETS, 0) + 1


def _show_explanations(case: Explanation) -> None:
    show_folds(
        {
            "What would change it": partial(_show_flip, case),
            "Among the prototypes": partial(pyramid_view, case),
            "Probabilities and Shapley values": partial(figures_view, case),
        }
    )


def _show_flip(case: Explanation) -> None:
    answer = st.container()
    fixed = st.multiselect(
        "Leave these alone",
        case.explainer.svm.names,
        case.explainer.fixed,
        help="At first, those named like age, sex or history. Imputed values never change.",
    )
    with answer:
        with st.spinner("Searching"):
            blocks = list(flip_view(case, tuple(fixed)))
        show(blocks)
