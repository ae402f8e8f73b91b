"""What does each test cost, and which share a fee?"""

from dataclasses import replace

import pandas as pd
import streamlit as st

from svmea_core.data.export import workbook
from svmea_core.data.names import counted, listed
from svmea_core.data.tariff.edits import unpriced, with_price
from svmea_core.data.tariff.file import read_tariff, tariff_frame
from svmea_core.data.tariff.prices import UNIT_COST, Tariff
from svmea_core.ui.display import show, show_table
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.session import replace_study, require_study, set_study
from svmea_core.ui.tariff_editor import edit_tariff
from svmea_core.ui.text import literal
from svmea_core.ui.uploads import offer_upload
from svmea_core.views.data.prices import dearest_view


def set_tariff(tariff: Tariff) -> None:
    set_study(replace(study, tariff=tariff))


def load_tariff(raw: bytes, name: str) -> None:
    data = study.data
    tariff = read_tariff(raw, name, data.cohort.names, data.choices.names, data.bundles)
    if study.tariff.is_money:
        replace_study(replace(study, tariff=tariff), f"Replace the prices with “{name}”")
    else:
        set_tariff(tariff)


st.title("Costs")
study = require_study()
answer = st.container()
views = ["The bill", "Edit the prices", "Upload or download a price list"]
st.session_state.setdefault("prices", views[0 if study.tariff.is_money else 1])
bill, editor, files = st.tabs(views, key="prices", on_change="rerun")
if editor.open:
    with editor:
        edit_tariff(study)
tariff, names = study.tariff, study.cohort.names
offered, blank = tariff.offered(names), unpriced(tariff, names)

with answer:
    if not tariff.is_money:
        st.markdown(
            "**No prices yet**, so panels are compared by their number of tests. "
            "To compare them in money, type prices or upload a price list."
        )
    else:
        st.markdown(
            f"Taking every available test ({len(offered):,} of {len(names):,}) costs "
            f"**{literal(tariff.show(tariff.cost(offered)))}** per patient."
        )
        for notice in tariff.notices:
            st.warning(literal(notice), icon=":material/warning:")
        if blank:
            st.warning(
                literal(f"No panel can include a test without a price: {listed(blank)}."),
                icon=":material/warning:",
            )
            if st.button(f"Price {counted(len(blank), 'test')} at 1.00"):
                set_tariff(with_price(tariff, blank, UNIT_COST))
                st.rerun()

if files.open:
    with files:
        st.markdown(
            "An Excel or CSV file with the columns `attribute` and `cost` is enough. For more:\n"
            "- **Shared fee:** the first test of a `group` pays `first_cost`, and each further one "
            "`further_cost`.\n"
            "- **Bundle:** tests with the same `bundle` are one order, for one price.\n"
            "- **Derived value:** `needs` names the tests behind it, as in `TT4 + T4U`.\n"
            "- **Always taken or unavailable:** `status` is `always` or `unavailable`."
        )
        offer_upload("Price list", load_tariff)
        actions = st.container(horizontal=True)
        with actions:
            offer_download(
                "Download these prices" if tariff.is_money else "Download a template to fill in",
                lambda: workbook(tariff_frame(tariff, names)),
                file_name="prices.xlsx",
            )
        if tariff.is_money and actions.button("Remove all prices", icon=":material/delete:"):
            replace_study(replace(study, tariff=Tariff()), "Remove all prices")
            st.rerun()

if bill.open and not (tariff.is_money and offered):
    bill.markdown("There is no bill until a test has a price.")
elif bill.open:
    with bill:
        picture = st.container()
        picked = [name for name in study.pick or () if name in offered]
        panel = st.multiselect(
            "Price any panel of tests", offered, picked, placeholder="Every available test"
        )
        if panel:
            st.markdown(
                f"This panel of {tariff.size(panel)} costs "
                f"**{literal(tariff.show(tariff.cost(panel)))}** per patient."
            )
        with picture:
            show(dearest_view(tariff, panel or offered))
        lines = [(line.item, line.cents, line.note) for line in tariff.bill(panel or offered)]
        lines.append(("Total", tariff.cost(panel or offered), ""))
        rows = [(item, f"{cents / 100:.2f}", note) for item, cents, note in lines]
        show_table(pd.DataFrame(rows, columns=["Item", "Cost", "Note"]), "bill")
