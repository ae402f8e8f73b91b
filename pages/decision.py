"""Should we change what we do today?"""

from functools import partial

import streamlit as st

from svmea_core.study.panels import picked
from svmea_core.study.steps.card import CARD
from svmea_core.ui.display import show
from svmea_core.ui.evidence.todays_practice import ask_today, require_today
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.forming_front import require_front
from svmea_core.ui.prototypes.card import show_card
from svmea_core.ui.session import require_study
from svmea_core.ui.tabs import show_folds
from svmea_core.views.evidence.verdict import answer_view, orders_view, reasons_view
from svmea_core.views.panels.front import front_block
from svmea_core.views.panels.protocols import staging_hint

st.title("Decision")
study = require_study()
require_front(study)
require_today(study)

panel = picked(study)
show(answer_view(study, panel), [front_block(study)], reasons_view(study, panel))
with st.container():  # so that the folds keep their place when the protocols arrive
    show(staging_hint(study))
card = st.container()
show_folds(
    {
        "What is done today, and the loss you would accept": partial(ask_today, study),
        "The bill and the scores": partial(orders_view, study),
    }
)
with card:  # last, since the page stops here until the card is ready
    require_results([CARD], "Fit the points card")
    show_card(study)
