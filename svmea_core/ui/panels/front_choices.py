"""The paper's other ways to choose a panel, for a tab of the Panels page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from svmea_core.study.panels import Panel, offered_panels, picked
from svmea_core.study.steps.frequent_tests import (
    FREQUENT,
    frequency_table,
    frequent_tests,
    weighted_panel,
)
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.fields import bound
from svmea_core.ui.jobs import running, start
from svmea_core.ui.panels.panel_picker import pick
from svmea_core.ui.session import require_study, set_study
from svmea_core.views.panels.frequent_tests import frequency_view, frequent_view
from svmea_core.views.panels.performance import headline


def show_other_ways(study: Study) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _show_weighted(study)
    with right:
        _show_frequent(study)
    show(frequency_view(study))


def _set(**changes: Any) -> None:
    study = require_study()
    methods = replace(study.settings.methods, **changes)
    set_study(replace(study, settings=replace(study.settings, methods=methods)))


def _show_weighted(study: Study) -> None:
    st.markdown("**Weigh score against cost**")
    weight = round(100 * study.settings.methods.score_weight)
    st.slider(
        "How much the score counts",
        0,
        100,
        step=5,
        format="%d%%",
        help="Cost counts for the rest. Both run from the worst to the best panel on the front. "
        "The choice uses the search's own scores; the figures below are held out.",
        **bound("score weight", weight, lambda percent: _set(score_weight=percent / 100)),
    )
    panel = weighted_panel(study)
    show([headline(study, panel)])
    _offer(study, panel, "weighted")


def _show_frequent(study: Study) -> None:
    st.markdown("**Take the most frequent tests**")
    names = frequent_tests(study)
    st.number_input(
        "How many tests",
        1,
        int((frequency_table(study)["Panels"] > 0).sum()),
        help="At first, the tests that are in at least half of the panels.",
        **bound("frequent tests", len(names), lambda count: _set(frequent=count)),
    )
    show(frequent_view(study))
    if not study.get(FREQUENT) and st.button("Measure this choice", disabled=running()):
        start("Measure the most frequent tests", FREQUENT)
    if same := [panel for panel in offered_panels(study) if set(panel.names) == set(names)]:
        _offer(study, same[0], "frequent")
    else:
        st.caption("These tests are not a panel on the front, so they cannot be picked.")


def _offer(study: Study, panel: Panel, place: str) -> None:
    taken = picked(study).pick == panel.pick
    label = f"{panel.name} is picked" if taken else f"Pick {panel.name}"
    st.button(label, key=f"pick {place}", disabled=taken, on_click=pick, args=(panel.pick,))
