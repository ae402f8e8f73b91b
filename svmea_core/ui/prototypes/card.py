"""The points card on a page, with the button that takes it away."""

from functools import partial
from typing import Any

import streamlit as st

from svmea_core.report.card import card_html
from svmea_core.study.steps.card import STAGE_CARDS
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.protocols import protocol_or_button
from svmea_core.ui.saving import file_name
from svmea_core.ui.text import literal
from svmea_core.views.explanation.card import card_view, stage_cards_view


def show_card(study: Study) -> None:
    """For a study whose `CARD` has been run."""
    headline, *rest = card_view(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        show([headline])
        offer_card(study, type="primary")
    show(rest)


def offer_card(study: Study, staged: bool = False, **button: Any) -> None:
    offer_download(
        "Download the stages' cards" if staged else "Download the card",
        partial(card_html, study, staged),
        file_name(study, " stage cards.html" if staged else " card.html"),
        key=f"download card {staged}",
        icon=":material/print:",
        help="A page to print and a calculator for a phone. It holds no patient rows.",
        **button,
    )


def show_stage_cards(study: Study) -> None:
    """It stops the page until the cards are fitted, so call it last."""
    offer = protocol_or_button(study)
    if offer and offer.staged:
        require_results([STAGE_CARDS], "Fit a card to each stage")
        offer_card(study, staged=True)
        show(stage_cards_view(study))
    elif offer:
        st.markdown(literal(f"{offer.name} has one stage. Pick another on the Panels page."))
