"""The front before it is validated: as it forms, and re-ranked after a change of prices."""

import streamlit as st

from svmea_core.study.duration import duration
from svmea_core.study.steps.front import FRONT, pareto_panels
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.jobs import require_result, running, start
from svmea_core.views.panels.forming_front import forming_view, repriced_view


def require_front(study: Study) -> None:
    """Go on if the front is current. Otherwise show what there is, and stop the page."""
    if study.get(FRONT) is None and not running():
        _offer_new_prices(study)
        st.markdown(f"The search takes {duration(study, study.settings.effort)}.")
    require_result(FRONT, "Search for panels", live=lambda tried: show(forming_view(study, tried)))


def _offer_new_prices(study: Study) -> None:
    if (repriced := pareto_panels(study)) is None:
        return
    st.warning(
        "**Provisional front.** The prices have changed, so the panels already scored were ranked "
        "again. A new search reuses those scores, looks for panels that the new prices favour, "
        "and measures them on held-out patients.",
        icon=":material/update:",
    )
    if st.button("Search at the new prices", type="primary"):
        start("Search for panels", FRONT)
    show(repriced_view(study, repriced))
    st.stop()
