"""What accuracy does each budget buy?"""

from functools import partial

import streamlit as st

from svmea_core.charts.front import front_chart
from svmea_core.charts.staged import protocol_traces
from svmea_core.study import wording
from svmea_core.study.panels import all_tests, offered_panels, picked
from svmea_core.ui.cautions import show_cautions
from svmea_core.ui.display import show_chart
from svmea_core.ui.panels.bills import show_bill, show_every_panel
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.panels.front_choices import show_other_ways
from svmea_core.ui.panels.panel_picker import FRONT_KEY, pick_clicked, show_picker
from svmea_core.ui.panels.protocols import show_staging
from svmea_core.ui.session import require_study
from svmea_core.ui.settings import show_settings
from svmea_core.ui.tabs import show_tabs
from svmea_core.ui.text import literal

TRIANGLES = " Triangles test in stages; the large one is the picked protocol."

st.title("Panels")
st.caption("A panel is a set of tests. What accuracy does each budget buy?")
study = require_study()
body = st.container()
show_settings(study)

with body:
    require_front(study)
    offered, panel = offered_panels(study), picked(study)
    choices = [*offered, all_tests(study)]

    st.subheader(literal(wording.headline(study, panel)), anchor=False)
    show_cautions(study, panel)
    show_chart(
        front_chart(study),
        f"{wording.saving_sentence(study, panel)} Click a point to pick another panel; "
        "every page then explains it." + TRIANGLES * bool(protocol_traces(study)),
        key=FRONT_KEY,
        on_select=partial(pick_clicked, choices),
        selection_mode="points",
    )
    show_picker(study, choices, panel)

    views = {
        "The picked panel": show_bill,
        "Every panel": show_every_panel,
        "Testing in stages": show_staging,
        "Other ways to choose": show_other_ways,
    }
    show_tabs({name: partial(show, study) for name, show in views.items()}, "view")
