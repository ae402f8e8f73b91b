"""The widgets and the steps that the Evidence page's views need."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from svmea_core.data.read.reading import read_table
from svmea_core.errors import InputError
from svmea_core.study.evidence.external import validate_externally, with_external
from svmea_core.study.evidence.subgroups import subgroup_columns, usual_columns
from svmea_core.study.evidence.verdict import TODAY, today_is_marked
from svmea_core.study.panels import picked
from svmea_core.study.steps.protocols import STAGED, current_protocol
from svmea_core.study.study import Step, Study
from svmea_core.ui.display import show
from svmea_core.ui.evidence.todays_practice import ask_operating_point, ask_terms, state
from svmea_core.ui.fields import bound
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.protocols import DESIGN
from svmea_core.ui.session import require_study, set_study
from svmea_core.ui.text import literal, refusals
from svmea_core.ui.uploads import offer_upload
from svmea_core.views.evidence.probabilities import probabilities_view
from svmea_core.views.evidence.second_table import second_table_view
from svmea_core.views.evidence.subgroups import subgroups_view
from svmea_core.views.evidence.threshold import threshold_view
from svmea_core.views.evidence.verdict import differences_view, verdict_on, verdict_view
from svmea_core.views.panels.cautions import Candidate

Tab = Callable[[Study], object]


def after(step: Step[Any], label: str, view: Tab) -> Tab:
    """The view, once this step has run. `label` names the job."""

    def fill(study: Study) -> object:
        require_results([step], label)
        return view(study)

    return fill


def require_today(study: Study) -> None:
    try:
        marked = today_is_marked(study)
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        st.button("Compare with all tests", on_click=state, kwargs={"today": ()})
        st.stop()
    if marked:
        require_results([TODAY], "Validate today's panel")


def show_verdict(study: Study) -> None:
    answer = st.container()
    staged = st.toggle(
        "Judge testing in stages instead",
        key="judge staged",
        help="The protocol picked on the Panels page: cheap tests first, and dear ones only for "
        "the patients who are still unclear.",
    )
    terms = st.expander(
        "Set today's panel and the loss you would accept",
        icon=":material/edit:",
        key="terms",
        on_change="rerun",
    )
    if terms.open:
        with terms:
            ask_terms(study)
    with answer:
        require_today(study)
        require_results([STAGED] * staged, DESIGN)
        candidate: Candidate = current_protocol(study) if staged else picked(study)
        show(verdict_view(study, candidate), differences_view(study, candidate))
        if verdict_on(study, candidate) is None:
            st.page_link(
                "pages/panels.py", label="Pick a cheaper panel", icon=":material/arrow_back:"
            )


def show_threshold(study: Study) -> None:
    require_today(study)
    ask_operating_point(study)
    show(threshold_view(study))


def show_probabilities(study: Study) -> None:
    require_today(study)
    cohort, label = study.cohort, study.cohort.positive
    if len(cohort.classes) > 2:
        label = cohort.classes.index(st.selectbox("Class, against the rest", cohort.classes, label))
    show(probabilities_view(study, label))


def show_subgroups(study: Study) -> None:
    require_today(study)
    columns, stated = subgroup_columns(study), study.settings.evidence.subgroups
    shown = stated if stated in columns else next(iter(usual_columns(study)), None)
    column = st.selectbox(
        "Group the patients by",
        columns,
        0 if shown else None,
        placeholder="Choose a column, such as sex, age or site",
        **bound("subgroups", shown, lambda c: state(subgroups=c)),
    )
    if column:
        show(subgroups_view(study, column))


def _use_second_table(raw: bytes, name: str) -> None:
    set_study(with_external(require_study(), read_table(raw, name)))


def show_external(study: Study) -> None:
    require_today(study)
    if study.settings.evidence.external is None:
        st.markdown(
            "Does the model hold at another site, or in a later year? It is scored as it stands, "
            "with nothing refitted. A study that you save will hold this table too."
        )
        label = "A second table with the panel's tests and the true diagnosis"
        offer_upload(label, _use_second_table)
        return
    with refusals():
        with st.spinner("Scoring the second table"):
            validate_externally(study)
        show(second_table_view(study))
    st.button("Remove the second table", on_click=state, kwargs={"external": None})
