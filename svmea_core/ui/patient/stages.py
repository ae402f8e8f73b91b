"""One patient taken through the picked protocol, stage by stage."""

import streamlit as st

from svmea_core.data.names import listed
from svmea_core.panels.staged.nested import ProtocolOffer, stage_records
from svmea_core.panels.staged.protocol import UNDECIDED, Outcome
from svmea_core.study import staged_wording as wording
from svmea_core.study.steps.protocols import follow_patient, lacking
from svmea_core.study.study import Study
from svmea_core.ui.panels.protocols import protocol_or_button
from svmea_core.ui.patient.form import patient_form
from svmea_core.ui.text import literal

_PATIENT = "staged patient"  # counts the patients entered, so that each gets fresh fields


def show_staged_patient(study: Study) -> None:
    offer = protocol_or_button(study)
    if offer is None:
        return
    protocol = offer.protocol
    known: dict[str, float] = {}
    key = f"{_PATIENT} {st.session_state.setdefault(_PATIENT, 0)} {study.data.fingerprint}"
    st.caption(literal(f"{wording.protocol_headline(study, offer)} Pick another on Panels."))
    for index, stage in enumerate(protocol.stages):
        with st.container(border=True):
            st.markdown(f"**Stage {index + 1}** · {literal(study.tariff.show(stage.price))}")
            values = patient_form(protocol.added(index), study.cohort, key)
        known |= dict(zip(protocol.added_names(index), values, strict=True))
        if absent := lacking(stage.model, known):
            st.markdown(literal(f"Still needed at this stage: {listed(absent)}."))
            break
        if odd := wording.odd_values(study, protocol.added_names(index), values):
            st.warning(literal(f"Check the values. {odd}"), icon=":material/warning:")
        outcome = follow_patient(protocol.stages[: index + 1], known)
        if outcome.predictions[0] != UNDECIDED:
            _show_diagnosis(study, offer, outcome)
            break
        st.info(
            f"**Not clear yet. {literal(wording.order_sentence(study, protocol, index + 1))}** "
            + literal(wording.onward_sentence(study, stage, outcome.probabilities[0])),
            icon=":material/science:",
        )
    st.button("Next patient", on_click=_next_patient, icon=":material/person_add:")


def _show_diagnosis(study: Study, offer: ProtocolOffer, outcome: Outcome) -> None:
    index, label = int(outcome.stages[0]), int(outcome.predictions[0])
    protocol, record, show = offer.protocol, stage_records(offer)[index], study.tariff.show
    st.subheader(literal(f"The protocol says: {study.cohort.classes[label]}"), anchor=False)
    sentences = [
        wording.decided_sentence(study, protocol.stages[index], outcome.probabilities[0], label),
        f"It orders no more tests; these came to {show(protocol.running_costs[index])}.",
    ]
    if record.called[label]:
        sentences.append(
            f"On held-out patients, this diagnosis at this stage was right for "
            f"{record.called_rightly[label]:,} of {record.called[label]:,}."
        )
    st.markdown(literal(" ".join(sentences)))


def _next_patient() -> None:
    st.session_state[_PATIENT] += 1
