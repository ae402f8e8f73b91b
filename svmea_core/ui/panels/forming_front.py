"""The front before it is validated: as it forms, and re-ranked after a change of prices."""

import streamlit as st

from svmea_core.charts.front import forming_chart
from svmea_core.panels.front import SearchSnapshot
from svmea_core.study.duration import duration
from svmea_core.study.steps.front import FRONT, provisional_front, search_tariff
from svmea_core.study.steps.svm import SVM
from svmea_core.study.study import Study
from svmea_core.study.tables import provisional_table
from svmea_core.ui.display import show_chart, show_table
from svmea_core.ui.jobs import require_result, running, start


def require_front(study: Study) -> None:
    """Go on if the front is current. Otherwise show what there is, and stop the page."""

    def show_forming(snapshot: SearchSnapshot) -> None:
        sentence = (
            f"{len(snapshot.costs):,} panels tried so far. These scores are provisional and "
            "optimistic; held-out scores replace them when the search ends."
        )
        show_chart(forming_chart(snapshot, search_tariff(study)), sentence, key="forming")

    if study.get(FRONT) is None and not running():
        _offer_new_prices(study)
        st.markdown(f"The search takes {duration(study, study.settings.effort)}.")
    require_result(FRONT, "Search for panels", live=show_forming)
    require_result(SVM, "Train the SVM on all tests, to compare")


def _offer_new_prices(study: Study) -> None:
    if (repriced := provisional_front(study)) is None:
        return
    st.warning(
        "**Provisional front.** The prices have changed, so the panels already scored were ranked "
        "again. A new search reuses those scores, looks for panels that the new prices favour, "
        "and measures them on held-out patients.",
        icon=":material/update:",
    )
    if st.button("Search at the new prices", type="primary"):
        start("Search for panels", FRONT)
    show_chart(
        forming_chart(repriced.snapshot, search_tariff(study)),
        f"{len(repriced.panels)} panels lead at the new prices, by the search's own score.",
    )
    show_table(provisional_table(study, repriced), "provisional front")
    st.stop()
