"""The ways to pick a panel: a click on the front, a list, a budget, or the recommendation."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from svmea_core.data.names import counted
from svmea_core.data.tariff.prices import to_cents
from svmea_core.errors import InputError
from svmea_core.study.panels import Panel, within_budget
from svmea_core.study.study import Study
from svmea_core.ui.fields import bound
from svmea_core.ui.session import require_study, set_study
from svmea_core.ui.text import literal

FRONT_KEY = "front"


def pick(tests: tuple[str, ...] | None) -> None:
    set_study(replace(require_study(), pick=tests))


def pick_clicked(choices: Sequence[Panel]) -> None:
    for point in st.session_state[FRONT_KEY].selection.points:
        if point.get("customdata"):  # protocols are drawn too, but are picked in their own tab
            pick(choices[int(point["customdata"][0])].pick)


def _pick_by_budget() -> None:
    if (budget := st.session_state["budget"]) is not None:
        try:
            pick(within_budget(require_study(), to_cents(budget)).pick)
        except InputError as error:
            st.session_state["budget refusal"] = str(error)


def _label(study: Study, panel: Panel) -> str:
    price = f" · {study.tariff.show(panel.cost)}" if study.tariff.is_money else ""
    mark = " · recommended" * panel.recommended
    return f"{panel.name}{price} · {counted(len(panel.names), 'test')}{mark}"


def show_picker(study: Study, choices: Sequence[Panel], picked: Panel) -> None:
    by_label = {_label(study, panel): panel for panel in choices}
    money = study.tariff.is_money
    listed, by_budget, by_rule = st.columns([5, 3, 4], vertical_alignment="bottom")
    listed.selectbox(
        "Picked panel",
        by_label,
        **bound("panel", _label(study, picked), lambda label: pick(by_label[label].pick)),
    )
    by_budget.number_input(
        "Or set a budget" if money else "Or limit the tests to",
        min_value=0.0,
        value=None,
        step=1.0,
        format="%.2f" if money else "%.0f",
        placeholder="per patient",
        key="budget",
        on_change=_pick_by_budget,
    )
    by_rule.button(
        "Use the recommendation",
        icon=":material/star:",
        disabled=picked.recommended,
        on_click=pick,
        args=(None,),
        help="The cheapest panel whose search score is within one point of the best.",
        width="stretch",
    )
    if refusal := st.session_state.pop("budget refusal", None):
        st.warning(literal(refusal), icon=":material/warning:")
