"""The price editor: a field for each order, and lists for the terms that tests have in common.

Each valid edit goes into the study at once. Plain fields are drawn several times sooner than an
editable grid, and take a decimal comma.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from svmea_core.data.names import counted
from svmea_core.data.tariff import edits
from svmea_core.data.tariff.amounts import parse_amount
from svmea_core.data.tariff.prices import Price, Status, Tariff
from svmea_core.errors import InputError
from svmea_core.study.study import Study
from svmea_core.ui.fields import bound
from svmea_core.ui.session import current_study, set_study
from svmea_core.ui.text import literal

ORDERS_PER_PAGE = 24
_FIELD_PIXELS = 215
_REFUSAL = "tariff refusal"
_STATUS_LABELS: dict[Status, str] = {
    "always": "Always taken, and so on every bill",
    "unavailable": "Unavailable, and so in no panel",
}

Edit = Callable[[Tariff, Any], Tariff]
NewEntry = Callable[[Tariff, str, Sequence[str], int | None], Tariff]


def edit_tariff(study: Study) -> None:
    tariff, names = study.tariff, study.cohort.names
    refusal = st.session_state.pop(_REFUSAL, None)
    if refusal:
        st.toast(literal(f"Not changed. {refusal}"), icon=":material/error:", duration="long")
    _edit_prices(tariff, names)
    tests = list(dict.fromkeys([*names, *tariff.prices]))
    for label, edit in [
        ("Shared fees, such as a blood draw", _edit_fees),
        ("Bundles, such as a blood count", _edit_bundles),
        ("Tests that are always taken, unavailable or calculated", _edit_other_terms),
    ]:
        with (section := st.expander(label, key=label, on_change="rerun")):
            if section.open:
                edit(tariff, tests)


def _edit_prices(tariff: Tariff, names: Sequence[str]) -> None:
    st.caption("A price is on top of any shared fee. 0 is free; a test with none is in no panel.")
    orders = list(edits.order_tests(tariff, names).items())
    pages = -(-len(orders) // ORDERS_PER_PAGE)
    start = ORDERS_PER_PAGE * (st.pagination(pages) - 1) if pages > 1 else 0
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for order, tests in orders[start : start + ORDERS_PER_PAGE]:
            prices = [tariff.prices.get(name, Price(None)) for name in tests]
            price = max(prices, key=lambda each: each.status != "unavailable")
            label = literal(order) + _remark(price, len(tests))
            _price_field(label, "price", order, price.cents, partial(edits.with_price, tests=tests))
        currency = _showing("currency", tariff.currency, _with_currency)
        st.text_input("**Currency sign**", max_chars=4, width=_FIELD_PIXELS, **currency)


def _remark(price: Price, values: int) -> str:
    remarks = [
        counted(values, "value") * bool(price.bundle),
        "calculated" * bool(price.needs),
        price.status * (price.status != "optional"),
        f"plus {price.group}" * bool(price.group),
    ]
    return f" :gray[· {literal(', '.join(filter(None, remarks)))}]" * any(remarks)


def _with_currency(tariff: Tariff, sign: str) -> Tariff:
    return replace(tariff, currency=sign.strip())


def _edit_fees(tariff: Tariff, _tests: list[str]) -> None:
    st.caption("A panel pays a fee once, however many of its orders share it.")
    orders = edits.order_tests(tariff)
    for group, cents in tariff.fees.items():
        sharing = [o for o, tests in orders.items() if tariff.prices[tests[0]].group == group]
        with st.container(horizontal=True):
            _price_field(literal(group), "fee", group, cents, partial(edits.with_fee, group=group))
            _list_field("Shared by", "sharers", group, list(orders), sharing, edits.with_sharers)
    _offer_new("fee", "Shared by", list(orders), edits.with_new_fee)


def _edit_bundles(tariff: Tariff, tests: list[str]) -> None:
    st.caption("A bundle is one order whose values all come for one price.")
    for order, values in edits.order_tests(tariff).items():
        if tariff.prices[values[0]].bundle:
            _list_field(literal(order), "values", order, tests, values, edits.with_bundle)
    _offer_new("bundle", "Its values", tests, edits.with_new_bundle)


def _edit_other_terms(tariff: Tariff, tests: list[str]) -> None:
    for status, label in _STATUS_LABELS.items():
        having = [name for name, price in tariff.prices.items() if price.status == status]
        _list_field(label, "status", status, tests, having, edits.with_status)
    derived = [name for name, price in tariff.prices.items() if price.needs]
    listed_above = st.container()
    new = st.selectbox("Another calculated value", [t for t in tests if t not in derived], None)
    for name in [*derived, *filter(None, [new])]:
        needs = list(tariff.prices.get(name, Price(None)).needs)
        others = [other for other in tariff.prices if other != name]
        with listed_above if name in derived else st.container():
            label = f"{literal(name)} is calculated from"
            _list_field(label, "needs", name, others, needs, edits.with_needs)


def _price_field(
    label: str, kind: str, name: str, cents: int | None, edit: Callable[..., Tariff]
) -> None:
    text = "" if cents is None else f"{cents / 100:.2f}"
    field = _showing(f"{kind} {name}", text, lambda t, new: edit(t, cents=parse_amount(name, new)))
    st.text_input(label, width=_FIELD_PIXELS, autocomplete="off", **field)


def _list_field(
    label: str,
    kind: str,
    name: str,
    options: list[str],
    chosen: list[str],
    edit: Callable[[Tariff, Any, list[str]], Tariff],
) -> None:
    field = _showing(f"{kind} {name}", chosen, lambda tariff, new: edit(tariff, name, new))
    st.multiselect(label, options, placeholder="None", wrap=True, **field)


def _offer_new(kind: str, label: str, options: list[str], add: NewEntry) -> None:
    keys = [f"new {kind} {part}" for part in ("name", "price", "members")]

    def submit() -> None:
        typed, price, members = (st.session_state[key] for key in keys)
        name = " ".join(typed.split())
        if _apply(lambda tariff: add(tariff, name, members, parse_amount(name, price))):
            st.session_state.update(zip(keys, ["", "", []], strict=True))

    with st.form(f"new {kind}", border=False, enter_to_submit=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        row.text_input(f"A new {kind}'s name", key=keys[0], width=_FIELD_PIXELS)
        row.text_input("Its price", key=keys[1], width=_FIELD_PIXELS // 2)
        row.multiselect(label, options, key=keys[2], wrap=True)
        row.form_submit_button(f"Add the {kind}", on_click=submit)


def _showing(key: str, value: object, edit: Edit) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and edits the tariff before the page is drawn."""
    return bound(f"tariff {key}", value, lambda new: _apply(lambda t: edit(t, new)), resend=False)


def _apply(edit: Callable[[Tariff], Tariff]) -> bool:
    study = current_study()
    try:
        if study and (tariff := edit(study.tariff)) != study.tariff:
            set_study(replace(study, tariff=tariff))
    except InputError as refusal:
        st.session_state[_REFUSAL] = str(refusal)
        return False
    return True
