"""Widgets for today's practice and the terms of the verdict."""

from typing import Any

import streamlit as st

from svmea_core.data.shape.conditions import Condition, Junction
from svmea_core.errors import InputError
from svmea_core.evaluation.metrics import METRIC_NAMES
from svmea_core.study.evidence.subgroups import subgroup_columns
from svmea_core.study.evidence.today import judged_metric
from svmea_core.study.evidence.verdict import with_evidence
from svmea_core.study.steps.svm import orderable
from svmea_core.study.steps.today import TODAY, today_needs_svm, todays_rule, todays_tests
from svmea_core.study.study import Study
from svmea_core.ui.data.condition_builder import build_comparison
from svmea_core.ui.fields import bound, following
from svmea_core.ui.jobs import require_results
from svmea_core.ui.session import require_study, set_study, stop_page
from svmea_core.ui.text import literal, refusals


def state(**stated: Any) -> None:
    set_study(with_evidence(require_study(), **stated))


def require_today(study: Study) -> None:
    """Go on once today's practice has its record."""
    try:
        needed = today_needs_svm(study)
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        st.button("Compare with all tests", on_click=state, kwargs={"today": ()})
        stop_page()
    require_results([TODAY] * needed, "Validate today's panel")


def ask_today(study: Study) -> None:
    """Nothing runs before a button is pressed."""
    stated = study.settings.evidence
    kind = st.radio(
        "What is done today?",
        ["A set of tests", "A rule, a score or a clinician's call"],
        int(stated.today_rule is not None),
        horizontal=True,
    )
    if kind == "A set of tests":
        _ask_tests(study)
    else:
        _ask_rule(study)
    _ask_terms(study)


def _ask_tests(study: Study) -> None:
    offered = orderable(study)
    marked = [name for name in study.settings.evidence.today if name in offered]
    with st.form("today's tests", border=False):
        tests = st.multiselect(
            "Today's tests",
            offered,
            placeholder="All tests",
            help="A test without a price cannot be marked.",
            **following("today", marked),
        )
        if st.form_submit_button("Compare with these tests"):
            _adopt(with_evidence(study, today=tuple(tests)))


def _ask_rule(study: Study) -> None:
    st.caption("A patient who meets the rule is called ill.")
    part = build_comparison(study.data.table, subgroup_columns(study), "today's rule")
    rule = todays_rule(study)
    with st.container(horizontal=True):
        options: dict[str, Condition | None] = {"Use this rule": part}
        if rule and part:
            options["Add it with “or”"] = Junction("or", (rule, part))
            options["Add it with “and”"] = Junction("and", (rule, part))
        chosen = [each for label, each in options.items() if st.button(label, disabled=not each)]
    stated = study.settings.evidence.today_rule or ""
    typed = st.text_input("Or type it", placeholder="CA125 > 35", **following("rule", stated))
    if (text := str(chosen[0]) if chosen else typed.strip()) != stated:
        _adopt(with_evidence(study, today=(), today_rule=text or None))


def _adopt(study: Study) -> None:
    with refusals():
        todays_tests(study)
        set_study(study)
        st.rerun()


def _ask_terms(study: Study) -> None:
    stated = study.settings.evidence
    margin, metric, yearly = st.columns(3)
    margin.number_input(
        "Accepted loss, in points",
        min(0.1, 100 * stated.margin),
        50.0,
        step=0.5,
        format="%.1f",
        help="The most you would give up for the saving. Decide it before you look at the result.",
        **bound("margin", 100 * stated.margin, lambda points: state(margin=points / 100)),
    )
    metric.selectbox(
        "Measured in",
        METRIC_NAMES,
        format_func=METRIC_NAMES.__getitem__,
        **bound("judged metric", judged_metric(study), lambda name: state(metric=name)),
    )
    yearly.number_input(
        "Patients a year",
        1,
        step=100,
        **bound("yearly", stated.patients_per_year, lambda count: state(patients_per_year=count)),
    )
