"""A change to the steps. One that is refused leaves the study as it was."""

from dataclasses import replace
from typing import Any

import streamlit as st

from svmea_core.data.pipeline import reshaped
from svmea_core.errors import InputError
from svmea_core.study.study import Study
from svmea_core.ui.session import set_study
from svmea_core.ui.text import literal, refusals


def change_steps(study: Study, **changes: Any) -> None:
    """Take the steps again with other options. A refusal is shown, and nothing changes."""
    with refusals():
        take_steps(study, **changes)
        st.rerun()


def take_steps(study: Study, **changes: Any) -> None:
    data = reshaped(study.data, replace(study.data.options, **changes))
    if data.refusal and len(data.steps.conditions) > len(study.data.steps.conditions):
        raise InputError(f"That would leave {data.size}. {data.refusal}")
    set_study(replace(study, data=data))


def undoable(sentence: str, key: str) -> bool:
    """A step's sentence. True once its button is pressed."""
    text, button = st.columns([6, 1], vertical_alignment="center")
    text.markdown(literal(sentence))
    return button.button("Undo", key=key, icon=":material/undo:", type="tertiary")
