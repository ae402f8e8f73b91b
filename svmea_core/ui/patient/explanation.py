"""One patient: their values beside the diagnosis and its explanations."""

import numpy as np
import streamlit as st

from svmea_core.charts.patient import pyramid_chart, resemblance_chart, shapley_chart
from svmea_core.explain import wording
from svmea_core.explain.explanation import Explainer, Explanation
from svmea_core.study.patient import explainer, find_row, identifier_names, row_sentence, row_values
from svmea_core.study.study import Study
from svmea_core.ui.display import show_chart, show_table
from svmea_core.ui.patient.form import patient_form
from svmea_core.ui.tabs import show_tabs
from svmea_core.ui.text import literal, refusals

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
        _show_diagnosis(case, source.examine(recorded))
        _show_explanations(case)


def _edit(source: Explainer, key: str, recorded: np.ndarray) -> np.ndarray:
    """The patient's values as they stand in the form."""
    attributes, shown = source.svm.attributes, list(range(len(recorded)))
    st.caption("Edit a value and everything follows. The table itself is not changed.")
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


def _show_diagnosis(case: Explanation, recorded: Explanation | None) -> None:
    # A container of its own, so that a warning that comes or goes moves no widget below it.
    with st.container():
        if disagreement := wording.disagreement(case):
            st.warning(literal(disagreement), icon=":material/compare_arrows:")
        with st.container(border=True):
            st.subheader(f"The model says: {literal(case.classes[case.label])}", anchor=False)
            st.markdown(literal(wording.diagnosis_sentence(case)))
            if recorded and not np.array_equal(case.values, recorded.values, equal_nan=True):
                before = wording.diagnosis_sentence(recorded)
                said = recorded.classes[recorded.label]
                st.caption(literal(f"What if: with the recorded values it says “{said}”. {before}"))
        for caution in wording.cautions(case):
            st.warning(literal(caution), icon=":material/warning:")
        if imputed := wording.imputed_sentence(case):
            st.info(literal(imputed), icon=":material/info:")


def _show_explanations(case: Explanation) -> None:
    views = {
        "For and against": lambda: show_chart(
            pyramid_chart(case), wording.pyramid_sentence(case), key="pyramid"
        ),
        "Among the prototypes": lambda: show_chart(
            resemblance_chart(case), wording.resemblance_sentence(case), key="among"
        ),
        "Shapley values": lambda: _show_shapley(case),
        "What would change it": lambda: _show_flip(case),
    }
    if len(case.classes) > 2:
        views["Every class"] = lambda: show_table(wording.probability_table(case), "probabilities")
    show_tabs(views, "explanation")


def _show_shapley(case: Explanation) -> None:
    if case.shapley is None:
        st.info("Exact Shapley values need the RBF or the linear kernel.", icon=":material/info:")
    else:
        sentence = wording.shapley_sentence(case, case.shapley)
        show_chart(shapley_chart(case, case.shapley), sentence, key="shapley")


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
            flip = case.flip(tuple(fixed))
        st.markdown(literal(wording.flip_sentence(case, flip)))
        if flip:
            show_table(wording.flip_table(case, flip), "changes")
        st.caption(wording.NOT_ADVICE)
