"""Saving the study, and the question that is asked before unsaved work is replaced."""

from functools import partial
from pathlib import PurePath
from typing import Literal

import streamlit as st

from svmea_core.study.study import Study
from svmea_core.ui.server.visitors import Visitor
from svmea_core.ui.server.warming import import_analysis
from svmea_core.ui.session import visitor

HOLDS_PATIENTS = "A study file holds your patients' rows. Keep it where you keep the table."


def file_name(study: Study, ending: str) -> str:
    return PurePath(study.data.table.name).stem + ending


def offer_save(place: str, kind: Literal["primary", "secondary"] = "secondary") -> bool:
    """A button that downloads the study. `place` is unique on the page."""
    guest = visitor()
    return guest.study is not None and st.download_button(
        "Save the study",
        partial(_saved_bytes, guest),
        file_name(guest.study, ".svmea"),
        "application/octet-stream",
        key=f"save {place}",
        help=HOLDS_PATIENTS,
        type=kind,
        icon=":material/save:",
        on_click=_wait_until_saved,
        args=(guest,),
    )


def _saved_bytes(guest: Visitor) -> bytes:
    import_analysis()
    from svmea_core.study.storage.file import study_bytes

    return guest.save(study_bytes)


def _wait_until_saved(guest: Visitor) -> None:
    """The file is made in another thread, and the page should show how that went."""
    guest.wait_until_saved()


def show_saving() -> None:
    guest = visitor()
    if guest.unsaved:
        st.markdown(
            ":orange-badge[:material/edit: Unsaved work]", help="It is lost when svmea stops."
        )
    offer_save("sidebar")


def ask_before_replacing() -> None:
    if visitor().proposed:
        _ask()


@st.dialog("Replace the open study?", on_dismiss=lambda: visitor().decide(replace=False))
def _ask() -> None:
    guest = visitor()
    if guest.unsaved:
        st.markdown("It has results or edits that are not saved. Replacing it discards them.")
    else:
        st.markdown("The study is saved.")
    with st.container(horizontal=True):
        offer_save("dialog", "primary" if guest.unsaved else "secondary")
        replace = st.button("Discard it" if guest.unsaved else "Replace it")
        keep = st.button("Keep it open")
    if replace or keep:
        guest.decide(replace=replace)
        st.rerun()
