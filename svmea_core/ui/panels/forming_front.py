"""What a page shows until the front and the picked panel are validated."""

import streamlit as st

from svmea_core.study.duration import duration
from svmea_core.study.panels import pick_is_pending
from svmea_core.study.steps.front import FRONT, pareto_panels, standing_front
from svmea_core.study.steps.named import NAMED
from svmea_core.study.study import Study
from svmea_core.ui.display import show, show_table
from svmea_core.ui.jobs import require_result, require_results, running, start
from svmea_core.ui.session import stop_page
from svmea_core.views.panels.forming_front import forming_view, pareto_table
from svmea_core.views.panels.front import front_block

SEARCH = "Search for panels"


def require_front(study: Study) -> None:
    """Go on if the front is current and the pick is validated. Otherwise stop the page."""
    require_search(study)
    require_pick(study)


def require_pick(study: Study) -> None:
    if pick_is_pending(study):
        require_results([NAMED], "Test your panel")


def require_search(study: Study) -> None:
    if study.get(FRONT) is None and not running():
        if points := pareto_panels(study):
            offer_new_search(study)
            if standing_front(study):
                show([front_block(study)])
            else:
                show_table(pareto_table(study, points), "provisional front")
            stop_page()
        st.markdown(f"The search takes {duration(study, study.settings.effort)}.")
    require_result(FRONT, SEARCH, live=lambda snapshot: show(forming_view(study, snapshot)))


def offer_new_search(study: Study) -> None:
    st.warning(
        f"**Provisional front.** These panels were found before {study.cause(FRONT)} changed. "
        "A new search may find better ones.",
        icon=":material/update:",
    )
    if st.button("Search at the new prices", type="primary", disabled=running()):
        start(SEARCH, FRONT)
