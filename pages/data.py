"""Was my file read correctly? Which column is the diagnosis, and which value is the disease?"""

from functools import partial

import streamlit as st

from svmea_core.data.cohort_table import TABLE_ONE_NOTE, table_one
from svmea_core.data.names import counted
from svmea_core.ui.data.column_roles import (
    choose_codes,
    choose_positive,
    choose_roles,
    choose_rows,
    choose_target,
)
from svmea_core.ui.data.opening import (
    RUN_ICON,
    offer_examples,
    offer_study_upload,
    offer_table_upload,
    run_everything,
)
from svmea_core.ui.data.overview import show_overview
from svmea_core.ui.data.questions import (
    ask_about_codes,
    ask_about_diagnosis,
    ask_about_leaks,
    ask_about_small_classes,
    ask_for_class_names,
    has_suspected_class,
)
from svmea_core.ui.data.reading import ask_about_reading, choose_sheet, open_questions, show_reading
from svmea_core.ui.data.shape_questions import ask_about_export, choose_patients, export_waits
from svmea_core.ui.data.shape_steps import show_steps, steps_title
from svmea_core.ui.display import show, show_table
from svmea_core.ui.session import close_study, current_study
from svmea_core.ui.text import literal
from svmea_core.views.data.cohort import gaps_view

fold = partial(st.expander, on_change="rerun")  # knows if it is open, so nothing hidden is drawn

st.title("Data")
study = current_study()
if study is None:  # another tab has just closed it
    st.rerun()

data = study.data
st.markdown(
    f"**{literal(data.table.name)}** {'gives' if data.steps else 'has'} **{data.size}** and "
    f"{counted(len(data.choices.predictors), 'attribute')} to predict from."
)
choose_sheet(study)
target, positive, run = st.columns([3, 3, 2], vertical_alignment="bottom")
with target:
    choose_target(study)
with positive:
    choose_positive(study)
doubts = export_waits(study)
asks = data.choices.undecided or data.choices.unconfirmed or has_suspected_class(data)
waits = bool(data.refusal or open_questions(study) or doubts) or asks
if run.button("Run everything", type="primary", icon=RUN_ICON, disabled=waits, width="stretch"):
    run_everything()
if data.refusal and not doubts:
    st.error(literal(data.refusal), icon=":material/error:")
ask_about_reading(study)
ask_about_export(study)
if not doubts:
    ask_about_diagnosis(study)
    ask_about_leaks(study)
    ask_about_small_classes(study)
    if not ask_about_codes(study) and not data.refusal:
        ask_for_class_names(study)

if not data.refusal:
    show_overview(data)

if (steps := fold(steps_title(data), key="steps", icon=":material/account_tree:")).open:
    with steps:
        show_steps(study)
if (rows := fold("Who is in the study", key="rows", icon=":material/groups:")).open:
    with rows:
        choose_patients(study)
        choose_rows(study)
columns = fold("Columns and missing values", key="columns", icon=":material/view_column:")
if columns.open:
    with columns:
        choose_roles(study)
        choose_codes(study)
        if not data.refusal:
            show(gaps_view(data))
notes = len(data.findings) + len(data.table.notices)
title = "The table as it was read" + f", with {counted(notes, 'note')}" * bool(notes)
if (reading := fold(title, key="reading", icon=":material/table_view:")).open:
    with reading:
        show([list(data.findings)] if data.findings else [])
        show_reading(study)
described = fold("The cohort by class", key="table 1", icon=":material/summarize:")
if described.open and not data.refusal:
    with described:
        st.caption(TABLE_ONE_NOTE)
        show_table(table_one(data), "table 1")
if st.session_state.get("table shown") != id(data.export):  # once it has done its job, it closes
    st.session_state.update({"table shown": id(data.export), "another": False})
another = fold("Open another table or a saved study", key="another", icon=":material/folder_open:")
if another.open:
    with another:
        offer_table_upload()
        offer_study_upload()
        offer_examples()
        st.button("Close this table", on_click=close_study, icon=":material/close:")
