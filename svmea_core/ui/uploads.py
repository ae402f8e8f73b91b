"""The field behind every upload. Streamlit would keep each file until its tab is closed."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from svmea_core.data.read.grid import MOST_BYTES
from svmea_core.ui.text import refusals

_HELD = "uploads held by Streamlit"


def offer_upload(
    label: str,
    use: Callable[[bytes, str], None],
    help: str | None = None,
    megabytes: int = MOST_BYTES >> 20,
) -> str:
    """Hand an uploaded file to `use` once. If it is refused, say why and change nothing.

    Returns the id of the refused file, or "".
    """
    uses = f"uploads of {label}"
    key = f"{label} {st.session_state.get(uses, 0)}"
    held: dict[str, str] = st.session_state.setdefault(_HELD, {})  # each file's field
    for file_id in [file_id for file_id, field in held.items() if field not in st.session_state]:
        _free(file_id)
    file = st.file_uploader(label, key=key, help=help, max_upload_size=megabytes)
    if file is None:
        return ""
    held[file.file_id] = key
    with refusals():
        use(file.getvalue(), file.name)
        _free(file.file_id)
        st.session_state[uses] = st.session_state.get(uses, 0) + 1  # empties the uploader
        st.rerun()
    return file.file_id


def _free(file_id: str) -> None:
    del st.session_state[_HELD][file_id]
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]
