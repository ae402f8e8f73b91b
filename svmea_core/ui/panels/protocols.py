"""Staged testing on the Panels page: what it gains, and the picked protocol."""

from dataclasses import replace
from functools import partial

import streamlit as st

from svmea_core.panels.staged.nested import ProtocolOffer
from svmea_core.study.steps.protocols import STAGED, picked_protocol, with_protocol
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.fields import bound, switch
from svmea_core.ui.jobs import running, show_job, start
from svmea_core.ui.session import require_study, set_study, visitor
from svmea_core.views.panels.protocol_card import card_page
from svmea_core.views.panels.protocols import gain_view, protocol_label, protocol_view

DESIGN = "Design staged protocols"


def protocol_or_button(study: Study) -> ProtocolOffer | None:
    """The picked protocol. Without one, offer the step or show its progress."""
    if offer := picked_protocol(study):
        return offer
    job = visitor().job
    if job and STAGED in job.plan:
        show_job(job, "staged")
        return None
    st.markdown(
        "A protocol starts with cheap tests, decides the patients who are clear, and orders the "
        "dear tests only for the rest."
    )
    if st.button(DESIGN, type="primary", disabled=job is not None):
        start(DESIGN, STAGED)
    return None


def show_staging(study: Study) -> None:
    if offer := protocol_or_button(study):
        show(gain_view(study))
        picker, card = st.columns([3, 2], vertical_alignment="bottom")
        with picker:
            _show_picker(study, offer)
        with card:
            offer_download(
                "Download a card to print",
                partial(card_page, study, offer),
                "protocol-card.html",
                icon=":material/print:",
                width="stretch",
            )
        show(protocol_view(study))
    _show_options(study)


def _show_picker(study: Study, offer: ProtocolOffer) -> None:
    by_label = {protocol_label(study, each): each for each in study[STAGED].offers}

    def pick(label: str) -> None:
        chosen = by_label[label]
        set_study(with_protocol(require_study(), None if chosen.recommended else chosen))

    st.selectbox(
        "Picked protocol",
        by_label,
        help="The recommended protocol is the cheapest that is about as good as the recommended "
        "panel.",
        **bound("protocol", protocol_label(study, offer), pick),
    )


def _show_options(study: Study) -> None:
    old = study.settings.staging
    with st.container(horizontal=True, gap="large"):
        new_visits = old.new_visits
        if study.tariff.fees:
            new_visits = switch(
                "Each stage is a new visit",
                old.new_visits,
                help="A shared fee, such as a blood draw, is then paid again at every stage that "
                "needs it.",
            )
        two_only = switch("At most two stages", old.most_stages == 2)
    new = replace(old, new_visits=new_visits, most_stages=2 if two_only else 3)
    if new != old:
        set_study(replace(study, settings=replace(study.settings, staging=replace(new, pick=None))))
        if not running():
            start(DESIGN, STAGED)
        st.rerun()
