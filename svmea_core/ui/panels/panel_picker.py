"""The ways to pick a panel: a click on the front, a list, a budget, or the recommendation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from svmea_core.data.tariff.prices import to_cents
from svmea_core.errors import InputError
from svmea_core.study.panels import Panel, picked, within_budget
from svmea_core.study.steps.protocols import with_protocol
from svmea_core.study.study import Study
from svmea_core.ui.display import show_chart
from svmea_core.ui.fields import bound
from svmea_core.ui.session import require_study, set_study
from svmea_core.ui.text import literal
from svmea_core.views.blocks import Chart
from svmea_core.views.panels.front import front_block, listed_panels, remark, trade_sentence
from svmea_core.views.panels.protocols import drawn_protocols

TABS_KEY, STAGES_TAB = "view", "Testing in stages"


def pick(tests: tuple[str, ...] | None) -> None:
    set_study(replace(require_study(), pick=tests))


def show_clickable(chart: Chart, key: str, clicked: Callable[[Any], None]) -> None:
    """`clicked` gets the `customdata` of the point.

    Plotly takes a second click on a point as unselecting it, so each click gets a fresh chart.
    """
    clicks = f"{key} clicks"
    own = f"{key} {st.session_state.setdefault(clicks, 0)}"

    def select() -> None:
        st.session_state[clicks] += 1
        for point in st.session_state[own].selection.points[:1]:
            if data := point.get("customdata"):
                clicked(data[0])

    with st.container(key=key):
        show_chart(chart, key=own, on_select=select, selection_mode="points")


def show_front(study: Study) -> None:
    panels = {panel.name: panel for panel in listed_panels(study)}
    protocols = {offer.name: offer for offer in drawn_protocols(study)}

    def clicked(name: str) -> None:
        if name in panels:
            pick(panels[name].pick)
        elif name in protocols:
            set_study(with_protocol(require_study(), protocols[name]))
            st.session_state[TABS_KEY] = STAGES_TAB

    sentence = f"{trade_sentence(study)} Click a point to pick it."
    show_clickable(replace(front_block(study), sentence=sentence), "front", clicked)


def _label(study: Study, panel: Panel) -> str:
    price = study.tariff.show(panel.cost) * study.tariff.is_money
    parts = panel.name, price, study.tariff.size(panel.names), remark(study, panel)
    return " · ".join(filter(None, parts))


def _pick_by_budget(budget: float) -> None:
    try:
        panel = within_budget(require_study(), to_cents(budget))
    except InputError as error:
        st.session_state["budget refusal"] = str(error)
    else:
        pick(panel.pick)
        st.session_state["budget typed"] = panel.pick, budget


def _budget_shown(panel: Panel) -> float:
    """What was typed, until another panel is picked; then that panel's cost."""
    picked_by_it, typed = st.session_state.get("budget typed", (None, 0.0))
    if picked_by_it == panel.pick and to_cents(typed) >= panel.cost:
        return typed
    st.session_state.pop("budget typed", None)
    return panel.cost / 100


def show_picker(study: Study) -> None:
    by_label = {_label(study, panel): panel for panel in listed_panels(study)}
    money, current = study.tariff.is_money, picked(study)
    listed, by_budget, by_rule = st.columns([6, 3, 4], vertical_alignment="bottom")
    listed.selectbox(
        "Picked panel",
        by_label,
        **bound("panel", _label(study, current), lambda label: pick(by_label[label].pick)),
    )
    budget = _budget_shown(current)
    by_budget.number_input(
        "Or set a budget" if money else "Or limit the tests to",
        min_value=0.0,
        max_value=1e13,
        value=budget,  # or the field would flash a zero at each new pick
        step=1.0,
        format="%.2f" if money else "%.0f",
        **bound("budget", budget, _pick_by_budget),
    )
    by_rule.button(
        "Use the recommendation",
        icon=":material/star:",
        disabled=current.recommended,
        on_click=pick,
        args=(None,),
        help="The cheapest panel near the top of the held-out curve.",
        width="stretch",
    )
    if refusal := st.session_state.pop("budget refusal", None):
        st.warning(literal(refusal), icon=":material/warning:")
