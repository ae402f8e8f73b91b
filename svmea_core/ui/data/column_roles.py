"""Widgets for the visitor's choices about the table. A change goes into the study at once."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from svmea_core.data.codes import code_names
from svmea_core.data.dataset import column_summary
from svmea_core.data.diagnosis import MOST_CLASSES, possible_targets
from svmea_core.data.guessing import Role
from svmea_core.data.pipeline import with_choices
from svmea_core.data.roles import (
    Choices,
    with_codes,
    with_merged,
    with_patient_id,
    with_positive,
    with_roles,
    with_target,
)
from svmea_core.study.study import Study
from svmea_core.ui.fields import following
from svmea_core.ui.session import set_study
from svmea_core.ui.text import refusals

_ROLES: dict[str, Role] = {
    "Numeric": "numeric",
    "Categorical": "categorical",
    "Identifier": "identifier",
    "Ignored": "ignored",
}
_PATIENT_ID = "Patient id"


def apply_choices(study: Study, choices: Choices) -> None:
    with refusals():
        set_study(replace(study, data=with_choices(study.data, choices)))
        st.rerun()


def choose_target(study: Study) -> None:
    table, choices = study.data.table, study.data.choices
    options = list(dict.fromkeys([*possible_targets(table), choices.target]))
    target = st.selectbox(
        "Which column is the diagnosis?", options, **following("target", choices.target)
    )
    if target != choices.target:
        apply_choices(study, with_target(table, choices, target))


def choose_positive(study: Study) -> None:
    choices = study.data.choices
    options = list(study.data.diagnoses.categories[:MOST_CLASSES])
    known = choices.positive in options
    positive = st.selectbox(
        "Which value is the disease?",
        options,
        0 if known else None,  # None would let a choice be cleared, though the study kept it
        **following("positive", choices.positive if known else None),
        help="Sensitivity is the share of these patients that a model finds.",
    )
    if positive not in (None, choices.positive):
        apply_choices(study, with_positive(choices, positive))


def choose_roles(study: Study) -> None:
    table, choices = study.data.table, study.data.choices
    st.caption(
        "Double-click a role to change it. Only numeric and categorical columns predict. Ignore "
        "anything that is only known after the diagnosis. Rows that share a patient id are never "
        "split between learning and testing."
    )
    summary = column_summary(study.data).query("role != 'target'")
    roles = (
        summary["role"].str.capitalize().mask(summary["name"] == choices.patient_id, _PATIENT_ID)
    )
    sheet = pd.DataFrame({"Column": summary["name"], "Role": roles, "Missing": summary["missing"]})
    edited = st.data_editor(
        sheet,
        key=f"roles {id(study.data)}",
        hide_index=True,
        disabled=["Column", "Missing"],
        column_config={
            "Role": st.column_config.SelectboxColumn(options=[*_ROLES, _PATIENT_ID], required=True)
        },
    )
    changes = edited[edited["Role"] != sheet["Role"]]
    for name, role in zip(changes["Column"], changes["Role"], strict=True):
        if role == _PATIENT_ID:
            choices = with_patient_id(table, choices, name)
        else:
            choices = with_roles(table, choices, {name: _ROLES[role]})
    if len(changes):
        apply_choices(study, choices)


def choose_codes(study: Study) -> None:
    table, choices = study.data.table, study.data.choices
    column, code, add = st.columns([3, 2, 2], vertical_alignment="bottom")
    name = column.selectbox("A column with a code for missing", list(choices.roles), None)
    value = code.number_input("The code", value=None, format="%g", placeholder="999")
    if add.button("Treat as missing", disabled=name is None or value is None) and name:
        codes = tuple(dict.fromkeys((*choices.missing_codes.get(name, ()), value or 0.0)))
        apply_choices(study, with_codes(table, choices, choices.missing_codes | {name: codes}))
    if treated := code_names(choices.missing_codes):
        kept = st.multiselect("Treated as missing", treated, list(treated))
        if len(kept) < len(treated):
            left: dict[str, tuple[float, ...]] = {}
            for name, value in map(treated.__getitem__, kept):
                left[name] = (*left.get(name, ()), value)
            apply_choices(study, with_codes(table, choices, left))


def choose_merge(study: Study, labels: list[str], place: str) -> None:
    """Merge some of these classes into another, or leave them out."""
    table, choices = study.data.table, study.data.choices
    classes, key = list(study.data.diagnoses.categories), f"{place} {id(study.data)}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = st.multiselect("Classes", classes, labels, key=f"classes {key}", width=320)
        others = [label for label in classes if label not in picked]
        into = st.selectbox("Merge into", others, None, key=f"into {key}")
        if st.button("Merge", key=f"merge {key}", disabled=not (picked and into)):
            apply_choices(study, with_merged(table, choices, dict.fromkeys(picked, into or "")))
        if st.button("Leave out", key=f"leave {key}", disabled=not picked):
            apply_choices(study, with_merged(table, choices, dict.fromkeys(picked, "")))


def choose_rows(study: Study) -> None:
    table, choices = study.data.table, study.data.choices
    drop = st.checkbox(
        "Leave out duplicate rows",
        **following("drop copies", choices.drop_copies),
        help="Rows equal in the diagnosis and in every attribute, beyond coincidence. If they "
        "stay, they count as one patient.",
    )
    if drop != choices.drop_copies:
        apply_choices(study, replace(choices, drop_copies=drop))
    if len(study.data.diagnoses.categories) <= 4 * MOST_CLASSES:
        choose_merge(study, [], "any")
    if choices.merged and st.button("Restore every class", icon=":material/undo:"):
        apply_choices(study, with_merged(table, choices, None))
