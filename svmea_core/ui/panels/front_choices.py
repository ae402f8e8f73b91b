"""The paper's other ways to choose a panel, for a fold of the Panels page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from svmea_core.panels.settings import Edit
from svmea_core.study.panels import picked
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
    taken = picked(study).pick == panel.pick
    label = f"Picked: {panel.name}" if taken else f"Pick {panel.name}"
    st.button(label, key="pick weighted", disabled=taken, on_click=pick, args=(panel.pick,))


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
    taken = set(picked(study).names) == set(names)
    label = "These tests are picked" if taken else "Pick these tests"
    st.button(label, disabled=taken, on_click=_pick_searched, args=(names,))


def _pick_searched(names: tuple[str, ...]) -> None:
    """The search chose them, and their score must allow for that."""
    set_study(replace(require_study(), pick=names, edit=Edit(names, names)))
