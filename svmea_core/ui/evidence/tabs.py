"""The widgets and the steps that the Evidence page's views need."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from svmea_core.data.export import csv_bytes
from svmea_core.data.read.reading import read_table
from svmea_core.data.table import Table
from svmea_core.study.evidence.external import with_external
from svmea_core.study.evidence.predictions import held_out_predictions
from svmea_core.study.evidence.subgroups import examined_columns, subgroup_columns
from svmea_core.study.evidence.verdict import Candidate, with_evidence
from svmea_core.study.panels import picked
from svmea_core.study.steps.protocols import STAGED, current_protocol
from svmea_core.study.study import Step, Study
from svmea_core.ui.data.shape_joins import ask_for_second_files
from svmea_core.ui.display import show
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.evidence.operating_point import ask_operating_point
from svmea_core.ui.evidence.todays_practice import state
from svmea_core.ui.fields import bound
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.protocols import DESIGN
from svmea_core.ui.saving import file_name
from svmea_core.ui.session import replace_study, require_study, set_study
from svmea_core.ui.uploads import offer_upload
from svmea_core.views.evidence.probabilities import probabilities_view
from svmea_core.views.evidence.second_table import second_table_view
from svmea_core.views.evidence.subgroups import subgroups_view
from svmea_core.views.evidence.threshold import threshold_view
from svmea_core.views.evidence.verdict import answer_view, differences_view, verdict_view

Tab = Callable[[Study], object]


def after(step: Step[Any], label: str, view: Tab) -> Tab:
    """The view, once this step has run. `label` names the job."""

    def fill(study: Study) -> object:
        require_results([step], label)
        return view(study)

    return fill


def show_verdict(study: Study) -> None:
    answer = st.container()
    staged = st.toggle(
        "Judge testing in stages instead",
        key="judge staged",
        help="The protocol picked on the Panels page: cheap tests first, and dear ones only for "
        "the patients who are still unclear.",
    )
    with answer:
        require_results([STAGED] * staged, DESIGN)
        candidate: Candidate = current_protocol(study) if staged else picked(study)
        show((verdict_view if staged else answer_view)(study, candidate))
        show(differences_view(study, candidate))


def offer_predictions(study: Study) -> None:
    st.markdown("One line for each row and repeat, to check the figures in R or elsewhere.")
    offer_download(
        "Download the held-out predictions",
        lambda: csv_bytes(held_out_predictions(study)),
        file_name(study, " held-out predictions.csv"),
    )
    st.caption("It holds each patient's diagnosis, under a number in place of the id.")


def show_threshold(study: Study) -> None:
    ask_operating_point(study)
    show(threshold_view(study))


def show_probabilities(study: Study) -> None:
    cohort, label = study.cohort, study.cohort.positive
    if len(cohort.classes) > 2:
        label = cohort.classes.index(st.selectbox("Class, against the rest", cohort.classes, label))
    show(probabilities_view(study, label))


def show_subgroups(study: Study) -> None:
    columns = subgroup_columns(study)
    shown = next(iter(examined_columns(study)), None)
    column = st.selectbox(
        "Group the patients by",
        columns,
        0 if shown else None,
        placeholder="Choose a column, such as sex, age or site",
        **bound("subgroups", shown, lambda c: state(subgroups=c)),
    )
    if column:
        show(subgroups_view(study, column))


def _use_second_table(join: tuple[Table, ...], raw: bytes, name: str) -> None:
    set_study(with_external(require_study(), read_table(raw, name), join))


def show_external(study: Study) -> None:
    if study.settings.evidence.external is None:
        st.markdown(
            "Does the model hold at another site, or in a later year? It is scored as it stands, "
            "with nothing refitted. A study that you save will hold this table too."
        )
        label = "A second table with the panel's tests and the true diagnosis"
        join = ask_for_second_files(study, "second table", study.data.choices.names)
        offer_upload(label, partial(_use_second_table, join))
        return
    show(second_table_view(study))
    if st.button("Remove the second table"):
        replace_study(with_evidence(study, external=None), "Remove the second table")
        st.rerun()
