"""The steps from the export to the table of patients, and the controls that change them."""

from codecs import BOM_UTF8
from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from svmea_core.data.dataset import Dataset
from svmea_core.data.export import csv_bytes
from svmea_core.data.names import counted
from svmea_core.data.shape import wording
from svmea_core.data.shape.dates import date_columns
from svmea_core.data.shape.steps import Kind, Part, Pivot, Visits, Which
from svmea_core.data.table import Table
from svmea_core.study.study import Study
from svmea_core.ui.data.shape_changes import change_steps, undoable
from svmea_core.ui.data.shape_joins import show_joins
from svmea_core.ui.downloads import offer_download

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100
_VISITS: dict[Which, str] = {"first": "The first", "last": "The last", "all": "All visits"}
_REDO: dict[Kind, str] = {
    "turn": "Turn the table",
    "fill": "Fill in the ids",
    "redcap": "Read it as a REDCap export",
    "pivot": "Put the tests in columns",
    "pressure": "Split the blood pressure",
    "age": "Work out the age",
}
_PARTS_OF: dict[Kind, tuple[Part, ...]] = {
    "pivot": ("test", "value", "unit", "date", "index"),
    "age": ("birth",),
}


def steps_title(data: Dataset) -> str:
    if steps := len(wording.sentences(replace(data.steps, conditions=()))):
        return f"The export's {counted(steps, 'step')}"
    return "Join a file, or reshape"


def show_steps(study: Study) -> None:
    data = study.data
    if data.steps:
        show_preview(data.table, "table of patients")
    for kind, sentence in wording.layout_sentences(data.steps).items():
        if undoable(sentence, f"undo {kind}"):
            _skip(study, kind)
    for kind in (kind for kind in _REDO if kind in data.options.skip):
        if st.button(_REDO[kind], icon=":material/redo:"):
            change_steps(study, skip=tuple(each for each in data.options.skip if each != kind))
    for answer in data.options.conversions:
        done = f"× {answer.factor:g} gives {answer.into}" if answer.factor else "is left out"
        if undoable(f"“{answer.test}” in {answer.unit} {done}.", f"undo {answer}"):
            kept = tuple(each for each in data.options.conversions if each != answer)
            change_steps(study, conversions=kept)
    if data.steps.pivot or st.toggle("Each row holds one result: a patient, a test and a value"):
        _choose_parts(study)
    if data.steps.visits or (data.table is data.export and data.patients < len(data.table.frame)):
        _choose_visits(study)
    show_joins(study)


def show_preview(table: Table, name: str) -> None:
    """The first rows, and all of them as a download."""
    preview = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(preview.set_axis(range(1, len(preview) + 1)), placeholder="", height=280)
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_download(
            "The whole table as CSV",
            lambda: BOM_UTF8 + csv_bytes(table.frame),
            f"{name}.csv",
            key=f"download {name}",
            type="tertiary",
        )
        if preview.shape != table.frame.shape:
            st.caption(f"These are the first {len(preview):,} rows and {preview.shape[1]} columns.")


def _skip(study: Study, kind: Kind) -> None:
    """Options that only this step used go with it."""
    options = study.data.options
    columns = {p: name for p, name in options.columns.items() if p not in _PARTS_OF.get(kind, ())}
    changes: dict[str, Any] = (
        {"conversions": (), "visits": None, "within": None} if kind == "pivot" else {}
    )
    change_steps(study, skip=(*options.skip, kind), columns=columns, **changes)


def _choose_parts(study: Study) -> None:
    data, pivot = study.data, study.data.steps.pivot or Pivot("", "")
    names = list(data.export.columns)
    with st.form(f"parts {id(data)}"):
        with st.container(horizontal=True):
            patient = _column("Patient", names, data.choices.patient_id, "Choose")
            parts = {
                "test": _column("Test", names, pivot.test, "Choose"),
                "value": _column("Value", names, pivot.value, "Choose"),
                "unit": _column("Unit", names, pivot.unit),
            }
        if not st.form_submit_button("Use these columns"):
            return
    if not (patient and parts["test"] and parts["value"]):
        st.error("Choose the patient, the test and the value.", icon=":material/error:")
        return
    change_steps(
        study,
        patient_id=patient,
        columns=data.options.columns | parts,
        conversions=(),
        skip=tuple(kind for kind in data.options.skip if kind != "pivot"),
    )


def _choose_visits(study: Study) -> None:
    data, visits = study.data, study.data.steps.visits or Visits("all")
    names = list(data.export.columns)
    dates = [name for table in (data.export, *data.options.join) for name in date_columns(table)]
    with st.form(f"visits {id(data)}"):
        which = st.radio(
            "Which of a patient's results?",
            _VISITS,
            get_args(Which).index(visits.which),
            _VISITS.__getitem__,
            horizontal=True,
        )
        st.caption(wording.WHY_FIRST)
        with st.container(horizontal=True):
            date = _column("In the order of", names, visits.date, "The file")
            within = st.number_input(
                "Only within this many days", 0, 36_500, visits.within, placeholder="Any"
            )
            index = _column("Of the date", dates, visits.index, "Automatic")
        if not st.form_submit_button("Use these results"):
            return
    columns = data.options.columns | {"date": date, "index": index}
    if not index or (within is None and index == visits.index):
        del columns["index"]
    change_steps(study, visits=which, within=within, columns=columns)


def _column(label: str, names: list[str], current: str | None, nothing: str = "None") -> str:
    options = ["", *names]
    at = options.index(current) if current in options else 0
    return st.selectbox(label, options, at, lambda name: name or nothing)
