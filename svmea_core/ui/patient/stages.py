"""One patient taken through the picked protocol, stage by stage."""

import streamlit as st

from svmea_core.data.names import listed
from svmea_core.panels.staged.protocol import UNDECIDED
from svmea_core.study.steps.protocols import follow_patient, lacking
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.panels.protocols import protocol_or_button
from svmea_core.ui.patient.form import patient_form
from svmea_core.ui.text import literal
from svmea_core.views.explanation.stages import odd_values, stage_view
from svmea_core.views.panels.protocol_card import protocol_headline

_PATIENT = "staged patient"  # counts the patients entered, so that each gets fresh fields


def show_staged_patient(study: Study) -> None:
    offer = protocol_or_button(study)
    if offer is None:
        return
    protocol = offer.protocol
    known: dict[str, float] = {}
    key = f"{_PATIENT} {st.session_state.setdefault(_PATIENT, 0)} {study.data.fingerprint}"
    st.caption(literal(f"{protocol_headline(study, offer)} Pick another on Panels."))
    for index, stage in enumerate(protocol.stages):
        with st.container(border=True):
            st.markdown(f"**Stage {index + 1}** · {literal(study.tariff.show(stage.price))}")
            values = patient_form(protocol.added(index), study.cohort, key)
        known |= dict(zip(protocol.added_names(index), values, strict=True))
        if absent := lacking(stage.model, known):
            st.markdown(literal(f"Still needed at this stage: {listed(absent)}."))
            break
        if odd := odd_values(study, protocol.added_names(index), values):
            st.warning(literal(f"Check the values. {odd}"), icon=":material/warning:")
        outcome = follow_patient(protocol.stages[: index + 1], known)
        show(stage_view(study, offer, index, outcome))
        if outcome.predictions[0] != UNDECIDED:
            break
    st.button("Next patient", on_click=_next_patient, icon=":material/person_add:")


def _next_patient() -> None:
    st.session_state[_PATIENT] += 1
