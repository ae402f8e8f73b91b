"""The tariff as two editable sheets. Each valid edit goes into the study at once."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from svmea_core.data.tariff import sheets
from svmea_core.data.tariff.prices import MOST_CENTS, Tariff
from svmea_core.errors import InputError
from svmea_core.study.study import Study
from svmea_core.ui.session import set_study
from svmea_core.ui.text import literal

_DRAFT = "tariff draft"
_money = partial(
    st.column_config.NumberColumn, format="%.2f", step=0.01, min_value=0, max_value=MOST_CENTS / 100
)


@dataclass(frozen=True)
class _Draft:
    """Streamlit keeps edits as changes to the sheets first drawn, so those must hold still."""

    base: Tariff  # what the sheets were drawn from
    saved: Tariff  # what the edits last amounted to
    names: tuple[str, ...]
    number: int  # in the widgets' keys: a new draft starts without edits


def set_tariff(study: Study, tariff: Tariff) -> Study:
    study = replace(study, tariff=tariff)
    set_study(study)
    return study


def edit_tariff(study: Study) -> Study:
    """Draw the sheets, and give the study with their edits."""
    draft = _draft(study)
    tests, fees = sheets.to_sheets(draft.base, draft.names)
    problem = st.container()
    left, right = st.columns([5, 2], gap="medium")
    with right:
        st.subheader("Shared fees")
        st.caption("Paid once, however many tests share it: a blood draw, or a bundle's price.")
        fees = st.data_editor(
            fees,
            key=f"fees {draft.number}",
            num_rows="dynamic",
            hide_index=True,
            placeholder="",
            column_config={
                sheets.FEE_NAME: st.column_config.TextColumn(required=True),
                sheets.FEE: _money(),
            },
        )
        currency = st.text_input(
            "Currency sign", draft.base.currency, max_chars=4, key=f"currency {draft.number}"
        )
    with left:
        st.subheader("Tests")
        st.caption("Double-click a cell to change it. A test's own price is on top of its fee.")
        groups = dict.fromkeys([*fees[sheets.FEE_NAME].dropna(), *draft.base.fees])
        tests = st.data_editor(
            tests,
            key=f"tests {draft.number}",
            hide_index=True,
            height="content" if len(tests) <= 20 else 600,
            placeholder="",
            disabled=[sheets.TEST],
            column_config={
                sheets.PRICE: _money(help="0 is free. A test with no price is in no panel."),
                sheets.GROUP: st.column_config.SelectboxColumn(options=list(groups)),
                sheets.STATUS: st.column_config.SelectboxColumn(
                    options=list(sheets.STATUS_WORDS.values()),
                    required=True,
                    help="A test that is always taken is on every bill.",
                ),
                sheets.NEEDS: st.column_config.MultiselectColumn(
                    options=list(tests[sheets.TEST]),
                    help="For a derived value: the tests that must be paid for to get it.",
                ),
            },
        )
    try:
        edited = sheets.from_sheets(tests, fees, currency)
    except InputError as error:
        problem.error(
            literal(f"The last change is not in use yet. {error}"), icon=":material/error:"
        )
        return study
    if edited == study.tariff:
        return study
    st.session_state[_DRAFT] = replace(draft, saved=edited)
    return set_tariff(study, edited)


def _draft(study: Study) -> _Draft:
    """The draft under way, unless the page was left or the tariff changed by other means."""
    draft: _Draft | None = st.session_state.get(_DRAFT)
    if (
        draft is None
        or f"tests {draft.number}" not in st.session_state
        or draft.saved is not study.tariff
        or draft.names != study.cohort.names
    ):
        number = draft.number + 1 if draft else 0
        draft = _Draft(study.tariff, study.tariff, study.cohort.names, number)
        st.session_state[_DRAFT] = draft
    return draft
