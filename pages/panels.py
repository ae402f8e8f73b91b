"""What accuracy does each budget buy?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from svmea_core.study.panels import all_tests, offered_panels, picked
from svmea_core.study.study import Study
from svmea_core.ui.display import show, show_chart
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.panels.front_choices import show_other_ways
from svmea_core.ui.panels.panel_picker import FRONT_KEY, pick_clicked, show_picker
from svmea_core.ui.panels.protocols import show_staging
from svmea_core.ui.session import require_study
from svmea_core.ui.settings import show_settings
from svmea_core.ui.tabs import show_tabs
from svmea_core.views.panels.bill import bill_view
from svmea_core.views.panels.front import every_panel_view, front_block, saving_sentence
from svmea_core.views.panels.performance import headline_view

TABS: dict[str, Callable[[Study], object]] = {
    "The picked panel": bill_view,
    "Every panel": every_panel_view,
    "Testing in stages": show_staging,
    "Other ways to choose": show_other_ways,
}

st.title("Panels")
st.caption("A panel is a set of tests. Click a point to pick one; every page then explains it.")
study = require_study()
body = st.container()
show_settings(study)

with body:
    require_front(study)
    choices = [*offered_panels(study), all_tests(study)]
    show(headline_view(study))
    front = front_block(study, saving_sentence(study, picked(study)))
    on_click = partial(pick_clicked, choices)
    show_chart(front, key=FRONT_KEY, on_select=on_click, selection_mode="points")
    show_picker(study, choices, picked(study))
    show_tabs({name: partial(tab, study) for name, tab in TABS.items()}, "view")
