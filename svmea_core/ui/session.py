"""The visitor's study. It lives on the server, so it outlasts a page switch and a refresh."""

from typing import NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from svmea_core.errors import InputError
from svmea_core.study.study import Study
from svmea_core.ui.server.guards import COOKIE, VISITORS, new_token
from svmea_core.ui.server.visitors import Replacement, Visitor
from svmea_core.ui.text import literal


def stop_page() -> NoReturn:
    """Use this in place of `st.stop`, which keeps the fragments of earlier runs. A late request
    for one would draw into a layout that is gone, and the browser's page would go blank."""
    if (run := get_script_run_ctx()) and not run.fragment_ids_this_run:
        run.fragment_storage.clear(new_fragment_ids=run.shared.new_fragment_ids.snapshot())
    st.stop()  # noqa: TID251


def visitor() -> Visitor:
    """What the server holds for this browser. Without cookies, it lasts as long as the tab."""
    if COOKIE not in st.session_state:
        st.session_state[COOKIE] = st.context.cookies.get(COOKIE) or new_token()
    try:
        return VISITORS.get(st.session_state[COOKIE])
    except InputError as full:
        st.error(literal(full), icon=":material/error:")
        stop_page()


def current_study() -> Study | None:
    return visitor().study


def set_study(study: Study) -> None:
    """Keep this edit of the study. Undo takes it back. Other data cancels a running job."""
    visitor().put(study)


def replace_study(study: Study, action: str) -> None:
    """As `set_study`, for an action that discards something as a whole, such as the prices.

    If the study is not saved, the visitor is asked first.
    """
    visitor().replace(Replacement(action, study))


def begin_study(study: Study) -> None:
    """Open a table, an example or a saved study in place of the present one."""
    visitor().replace(Replacement(f"Open “{study.data.table.name}”", study, opened=True))


def close_study() -> None:
    visitor().replace(Replacement("Close the table", None))


def require_study() -> Study:
    """The study, if it can be analysed. Otherwise say what is missing and stop the page."""
    study = current_study()
    if study is None:
        _send_to_data("This page needs a table of patients. Open an example or upload your own.")
    try:
        _ = study.cohort
    except InputError as error:
        _send_to_data(f"The table cannot be analysed yet. {error}")
    return study


def _send_to_data(reason: str) -> NoReturn:
    st.info(literal(reason), icon=":material/info:")
    st.page_link("pages/data.py", label="Go to Data", icon=":material/table_view:")
    stop_page()
