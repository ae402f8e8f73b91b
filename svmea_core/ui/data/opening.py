"""Ways to begin a study: a bundled example, or the visitor's own file."""

import gc
import threading
from io import BytesIO

import streamlit as st

from svmea_core.data.examples import EXAMPLES
from svmea_core.data.pipeline import make_dataset
from svmea_core.data.table import ReadOptions
from svmea_core.study.start import example_study
from svmea_core.study.study import Study
from svmea_core.ui.data.reading import ask_how_to_read, read_upload
from svmea_core.ui.server.warming import import_analysis
from svmea_core.ui.session import begin_study, visitor
from svmea_core.ui.text import literal
from svmea_core.ui.uploads import offer_upload
lazy from svmea_core.study.steps.plans import MAIN_STEPS
lazy from svmea_core.study.storage.file import read_study

STUDY_MEGABYTES = 2048
RUN_ICON = ":material/play_arrow:"
_CARDS_PER_ROW = 3
_RETRY = "options for the refused upload"


def show_welcome() -> None:
    """The Data page while no table is open.

    It must end without `stop_page`: only then does Streamlit drop the widgets of earlier runs,
    which hold the study that was closed.
    """
    if st.session_state.pop("table shown", None):
        _collect_soon()
    st.title("Data")
    st.markdown(
        "Open a table of patients to learn **which tests are worth paying for** "
        "and **why the model gives each diagnosis**."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Run everything", type="primary", icon=RUN_ICON):
            open_example("hypothyroid")
            run_everything()
        st.caption("New here? This runs the whole analysis on the hypothyroidism example.")
    table, saved = st.columns([3, 2], gap="large", vertical_alignment="bottom")
    with table:
        st.subheader("Upload your own table")
        offer_table_upload()
    with saved:
        offer_study_upload()
    st.subheader("Or open an example")
    offer_examples()


def _collect_soon() -> None:
    """A study's caches refer back to it, so only a full collection frees it, once this run ends."""
    timer = threading.Timer(1, gc.collect)
    timer.daemon = True
    timer.start()


def open_example(key: str) -> None:
    begin_study(example_study(key))


def offer_examples() -> None:
    for position, (key, example) in enumerate(EXAMPLES.items()):
        if position % _CARDS_PER_ROW == 0:
            cards = st.columns(_CARDS_PER_ROW, border=True)
        with cards[position % _CARDS_PER_ROW]:
            st.button(
                example.title,
                on_click=open_example,
                args=[key],
                width="stretch",
                help=literal(example.credit),
            )
            st.markdown(literal(example.summary))


def offer_table_upload() -> None:
    refused = offer_upload(
        "A table of patients or a laboratory's export: Excel, CSV, SPSS and more",
        _open_table,
        help="Also Stata, SAS, R, ODS, Parquet, Weka ARFF and LIBSVM, plain or zipped. For SAS "
        "value labels, zip the .sas7bdat file with its .sas7bcat.",
    )
    if refused and (options := ask_how_to_read(ReadOptions(), f"reading {refused}")):
        st.session_state[_RETRY] = options
        st.rerun()


def offer_study_upload() -> None:
    offer_upload("A study saved by svmea (.svmea)", _open_study, megabytes=STUDY_MEGABYTES)


def run_everything() -> None:
    """Start every main step and go to the decision, where the front forms meanwhile."""
    import_analysis()  # the solver is not imported before it is needed

    visitor().start("Run everything", *MAIN_STEPS)
    st.switch_page("pages/decision.py")


def _open_table(raw: bytes, name: str) -> None:
    if name.lower().endswith(".svmea"):
        _open_study(raw, name)
        return
    table = read_upload(raw, name, st.session_state.pop(_RETRY, ReadOptions()))
    begin_study(Study(make_dataset(table)))


def _open_study(raw: bytes, name: str) -> None:
    import_analysis()

    begin_study(read_study(BytesIO(raw), name))
