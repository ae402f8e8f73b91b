"""Saving the study, Undo, and the question that is asked before unsaved work is replaced."""

from functools import partial
from pathlib import PurePath
from typing import Literal

import streamlit as st

from svmea_core.study.study import Study
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.server.warming import import_analysis
from svmea_core.ui.session import visitor
from svmea_core.ui.text import literal
lazy from svmea_core.study.storage.file import study_bytes

HOLDS_PATIENTS = "A study file holds your patients' rows. Keep it where you keep the table."


def file_name(study: Study, ending: str) -> str:
    return PurePath(study.data.table.name).stem + ending


def offer_save(place: str, kind: Literal["primary", "secondary"] = "secondary") -> None:
    """A button that downloads the study as this tab shows it. `place` is unique on the page."""
    guest = visitor()
    if study := guest.study:
        offer_download(
            "Save the study",
            partial(_saved_bytes, study),
            file_name(study, ".svmea"),
            key=f"save {place}",
            ended=partial(guest.save_ended, study),
            help=HOLDS_PATIENTS,
            type=kind,
            icon=":material/save:",
            on_click=guest.wait_until_saved,  # another thread makes the file
        )


def _saved_bytes(study: Study) -> bytes:
    import_analysis()

    return study_bytes(study)


def show_saving() -> None:
    guest = visitor()
    if guest.unsaved:
        st.markdown(
            ":orange-badge[:material/edit: Unsaved work]", help="It is lost when svmea stops."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_save("sidebar")
        if guest.can_undo:
            undone = guest.last_action or "the last change"
            st.button(
                "Undo",
                on_click=guest.undo,
                help=literal(f"Take back: {undone}"),
                type="secondary" if guest.last_action else "tertiary",
                icon=":material/undo:",
            )


def ask_before_replacing() -> None:
    if visitor().proposed:
        _ask()


@st.dialog("Go on without saving?", on_dismiss=lambda: visitor().decide(replace=False))
def _ask() -> None:
    guest = visitor()
    if (proposed := guest.proposed) is None:  # another tab has answered
        st.rerun()
    state = "has results or edits that are not saved" if guest.unsaved else "is saved"
    after = "Undo, in the sidebar, takes this back" if proposed.study else "This cannot be undone"
    st.markdown(f"**{literal(proposed.action)}.** The study {state}. {after}.")
    with st.container(horizontal=True):
        offer_save("dialog", "primary" if guest.unsaved else "secondary")
        replace, keep = st.button("Go on"), st.button("Keep it as it is")
    if replace or keep:
        guest.decide(replace=replace)
        st.rerun()
