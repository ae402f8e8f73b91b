"""Second files, joined by patient id to the study's table or to a later one."""

from collections.abc import Collection
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from svmea_core.data.read.reading import read_table
from svmea_core.data.shape import wording
from svmea_core.data.table import ReadOptions, Table
from svmea_core.errors import InputError
from svmea_core.study.study import Study
from svmea_core.ui.data.shape_changes import change_steps, take_steps, undoable
from svmea_core.ui.display import show_table
from svmea_core.ui.text import literal
from svmea_core.ui.uploads import offer_upload


def show_joins(study: Study) -> None:
    data, options = study.data, study.data.options
    unmatched = data.shaping.unmatched if data.shaping else ()
    for at, (join, lost) in enumerate(zip(data.steps.joins, unmatched, strict=True)):
        if undoable(wording.join_sentence(join, data.steps.patient_id), f"undo join {at}"):
            others = options.join[:at] + options.join[at + 1 :]
            columns = {part: name for part, name in options.columns.items() if part != "join"}
            same = options.same_ids if others else None
            change_steps(study, join=others, columns=columns, same_ids=same)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = list(options.join[at].columns)
            key = st.selectbox(
                "Its patient id",
                names,
                names.index(join.key),
                key=f"key {at} {id(data)}",
                width=240,
            )
            same = bool(lost.alike) and st.checkbox(
                "007 and 7 are one patient", join.same_ids, key=f"same {at} {id(data)}"
            )
        if key != join.key:
            change_steps(study, columns=options.columns | {"join": key})
        if lost.alike and same != join.same_ids:
            change_steps(study, same_ids=same)
        if lost.here or lost.there:
            st.caption(literal(" ".join(wording.unmatched_sentences(lost, with_ids=False))))
            ids = [(id, data.export.name) for id in lost.here]
            ids += [(id, join.name) for id in lost.there]
            frame = pd.DataFrame(ids, columns=["Id", "Only in"])
            show_table(frame, f"ids without a match {at + 1}", height=min(38 + 35 * len(ids), 180))
    offer_join(study, "Join another file by patient id, such as outcomes or demographics")


def offer_join(study: Study, label: str) -> None:
    sheet = f"sheet for {label}"

    def join(raw: bytes, name: str) -> None:
        second = read_table(raw, name)
        if len(second.sheets) > 1:
            chosen = st.selectbox("Which sheet?", second.sheets, None, key=sheet)
            if chosen is None:
                raise InputError(f"“{name}” has several sheets. Choose one.")
            second = read_table(raw, name, ReadOptions(sheet=chosen))
        take_steps(study, join=(*study.data.options.join, second))

    offer_upload(label, join)


def ask_for_second_files(study: Study, purpose: str, needed: Collection[str]) -> tuple[Table, ...]:
    """For a later table, if the study took any of the `needed` columns from a second file."""
    joins = [join for join in study.data.steps.joins if set(join.columns) & set(needed)]
    if not joins:
        return ()
    # Held under the study's table, so that the files go when the study is closed.
    held = st.session_state.setdefault(f"second files of {purpose}", WeakKeyDictionary())
    seconds: list[Table] = held.setdefault(study.data.table, [])
    for second in seconds:
        if undoable(f"“{second.name}” is joined by patient id.", f"{purpose} {id(second)}"):
            seconds.remove(second)
            st.rerun()
    if len(seconds) < len(joins):
        label = literal(f"If needed, a file like “{joins[len(seconds)].name}” for the {purpose}")
        offer_upload(label, lambda raw, name: seconds.append(read_table(raw, name)))
    return tuple(seconds)
