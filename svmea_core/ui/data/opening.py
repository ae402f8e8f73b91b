"""Ways to begin a study: a bundled example, or the visitor's own file."""

from io import BytesIO

import streamlit as st

from svmea_core.data.dataset import Dataset
from svmea_core.data.examples import EXAMPLES, load_example
from svmea_core.data.roles import guess_choices
from svmea_core.data.table import ReadOptions
from svmea_core.study.study import Study
from svmea_core.ui.data.reading import ask_how_to_read, read_upload
from svmea_core.ui.server.warming import import_analysis
from svmea_core.ui.session import begin_study, visitor
from svmea_core.ui.text import literal
from svmea_core.ui.uploads import offer_upload

STUDY_MEGABYTES = 2048
_CARDS_PER_ROW = 3
_RETRY = "options for the refused upload"


def open_example(key: str) -> None:
    begin_study(Study(*load_example(key)))


def offer_examples() -> None:
    for position, (key, example) in enumerate(EXAMPLES.items()):
        if position % _CARDS_PER_ROW == 0:
            cards = st.columns(_CARDS_PER_ROW, border=True)
        with cards[position % _CARDS_PER_ROW]:
            st.button(example.title, on_click=open_example, args=[key], width="stretch")
            st.markdown(literal(example.summary))
            st.caption(literal(example.credit))


def offer_table_upload() -> None:
    refused = offer_upload(
        "One row per patient, with the diagnosis: Excel, CSV, SPSS and more",
        _open_table,
        help="Also Stata, SAS, ODS, Parquet, Weka ARFF and LIBSVM, plain or zipped. For SAS value "
        "labels, zip the .sas7bdat file with its .sas7bcat.",
    )
    if refused and (options := ask_how_to_read(ReadOptions(), f"reading {refused}")):
        st.session_state[_RETRY] = options
        st.rerun()


def offer_study_upload() -> None:
    offer_upload("A study saved by svmea (.svmea)", _open_study, megabytes=STUDY_MEGABYTES)


def run_everything() -> None:
    """Start every main step and go to the page where the front forms."""
    import_analysis()  # the solver is not imported before it is needed
    from svmea_core.study.steps.plans import MAIN_STEPS

    visitor().start("Run everything", *MAIN_STEPS)
    st.switch_page("pages/panels.py")


def _open_table(raw: bytes, name: str) -> None:
    if name.lower().endswith(".svmea"):
        _open_study(raw, name)
        return
    table = read_upload(raw, name, st.session_state.pop(_RETRY, ReadOptions()))
    begin_study(Study(Dataset(table, guess_choices(table))))


def _open_study(raw: bytes, name: str) -> None:
    import_analysis()
    from svmea_core.study.storage.file import read_study

    begin_study(read_study(BytesIO(raw), name))
