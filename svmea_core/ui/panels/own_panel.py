"""Panels that are no tier: the user's own, and any point of the Pareto set."""

import streamlit as st

from svmea_core.study.panels import naming, pick_is_pending, picked
from svmea_core.study.steps.front import pareto_panels
from svmea_core.study.steps.named import wanted_tests
from svmea_core.study.steps.svm import order_values
from svmea_core.study.study import Study
from svmea_core.ui.display import show, show_table
from svmea_core.ui.fields import bound, following
from svmea_core.ui.panels.panel_picker import pick, show_clickable
from svmea_core.ui.session import require_study, set_study
from svmea_core.views.panels.bill import bill_view
from svmea_core.views.panels.forming_front import pareto_block, pareto_table

MOST_SHOWN = 100  # orders; for a larger panel the field starts empty
EMPTIED = "orders emptied"


def show_picked(study: Study) -> None:
    """The panel's orders, to add to or take from, and then its bill and scores."""
    pending, values = pick_is_pending(study), order_values(study)
    names = set(wanted_tests(study) if pending else picked(study).names)
    held = [order for order in values if names.intersection(values[order])]
    shown = held if len(held) <= MOST_SHOWN else []

    def change(orders: list[str]) -> None:
        afresh = st.session_state.pop(EMPTIED, None) == shown
        if not orders:  # the next order begins a panel that owes nothing to the search
            st.session_state[EMPTIED] = shown
            return
        kept = set() if afresh or not shown else names
        tests = [
            name for order in orders for name in kept.intersection(values[order]) or values[order]
        ]
        set_study(naming(require_study(), tests, changing=bool(kept)))

    st.multiselect(
        "Add or remove a test",
        list(values),
        **following("orders", shown, change),
        placeholder="Name your own panel",
        select_all=False,
    )
    if not pending:
        show(bill_view(study))


def show_pareto_set(study: Study) -> None:
    if (points := pareto_panels(study)) is None:
        return
    panels, table = [panel.names for panel in points.panels], pareto_table(study, points)
    show_clickable(pareto_block(study, points), "pareto", lambda index: pick(panels[int(index)]))
    current = set(wanted_tests(study) or picked(study).names)
    st.selectbox(
        "Picked point",
        range(len(panels)),
        format_func=lambda index: " · ".join(table.iloc[index]),
        placeholder="None of these is picked",
        **bound(
            "pareto point",
            next((index for index, names in enumerate(panels) if set(names) == current), None),
            lambda index: pick(None if index is None else panels[index]),
        ),
    )
    show_table(table, "Pareto set")
