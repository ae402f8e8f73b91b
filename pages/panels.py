"""What accuracy does each budget buy?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from svmea_core.study.panels import pick_is_pending, picked
from svmea_core.study.steps.front import FRONT, standing_front
from svmea_core.ui.display import show
from svmea_core.ui.jobs import running
from svmea_core.ui.panels.forming_front import offer_new_search, require_pick, require_search
from svmea_core.ui.panels.front_choices import show_other_ways
from svmea_core.ui.panels.own_panel import show_pareto_set, show_picked
from svmea_core.ui.panels.panel_picker import STAGES_TAB, TABS_KEY, show_front, show_picker
from svmea_core.ui.panels.protocols import show_staging
from svmea_core.ui.session import require_study
from svmea_core.ui.settings import show_settings
from svmea_core.ui.tabs import show_folds, show_tabs
from svmea_core.views.panels.every_panel import every_panel_view
from svmea_core.views.panels.performance import headline_view, method_note

TABS = {"The picked panel": show_picked, "Every panel": every_panel_view, STAGES_TAB: show_staging}

st.title("Panels")
study = require_study()
answer, body = st.container(), st.container()
show_settings(study)

with answer:
    pending = pick_is_pending(study)
    if study.get(FRONT) is None and standing_front(study) and (pending or not running()):
        offer_new_search(study)
    else:
        require_search(study)
    if not pending:
        show(headline_view(study))

with body:
    show_front(study)
    show_picker(study)
    show_tabs({name: partial(tab, study) for name, tab in TABS.items()}, TABS_KEY)
    folds: dict[str, Callable[[], object]] = {
        "How the scores were measured": lambda: show([method_note(study, picked(study))]),
        "The full Pareto set": partial(show_pareto_set, study),
    }
    if study.get(FRONT):
        folds["Other ways to choose"] = partial(show_other_ways, study)
    show_folds(folds)

with answer:  # last, so that the controls stay in place while a changed panel is tested
    require_pick(study)
