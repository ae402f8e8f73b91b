"""What the user states: today's panel, the accepted loss, the prevalence, the operating point."""

from dataclasses import replace
from typing import Any

import streamlit as st

from svmea_core.evaluation.metrics import METRIC_NAMES
from svmea_core.evaluation.operating import Aim
from svmea_core.study.evidence.verdict import (
    TODAY,
    judged_metric,
    prevalence,
    today_is_marked,
    with_evidence,
)
from svmea_core.study.steps.svm import orderable
from svmea_core.study.study import Study
from svmea_core.ui.fields import bound
from svmea_core.ui.session import require_study, set_study, visitor

AIMS: dict[Aim, str] = {
    "balanced": "Balanced: every class counts equally",
    "sensitivity": "A target sensitivity",
    "specificity": "A target specificity",
    "cost": "The least total cost of errors",
    "likeliest": "The likeliest diagnosis",
}


def state(**stated: Any) -> None:
    set_study(with_evidence(require_study(), **stated))


def _mark_today(tests: list[str]) -> None:
    state(today=tuple(tests))
    if visitor().job is None and today_is_marked(require_study()):
        visitor().start("Validate today's panel", TODAY)


def ask_today(study: Study) -> None:
    offered = orderable(study)
    marked = [name for name in study.settings.evidence.today if name in offered]
    st.multiselect(
        "Today's panel",
        offered,
        placeholder="All tests",
        help="The tests that are ordered today. A test without a price cannot be marked.",
        **bound("today", marked, _mark_today),
    )


def ask_terms(study: Study) -> None:
    stated = study.settings.evidence
    ask_today(study)
    margin, metric, yearly, share = st.columns(4)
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
    with share:
        ask_prevalence(study)


def ask_prevalence(study: Study) -> None:
    stated = study.settings.evidence.prevalence
    in_table = prevalence(with_evidence(study, prevalence=None))
    st.number_input(
        "Prevalence (%)",
        min(0.01, 100 * (stated or 1)),
        max(99.99, 100 * (stated or 0)),
        value=None,
        step=1.0,
        placeholder=f"{100 * in_table:.3g}, as in the table",
        help="How common the disease is where the panel will be used. Probabilities, "
        "thresholds, predictive values and counts per 1,000 patients follow it.",
        **bound("prevalence", stated and 100 * stated, lambda p: state(prevalence=p and p / 100)),
    )


def _operate(**changes: Any) -> None:
    study = require_study()
    point = replace(study.settings.operating_point, **changes)
    set_study(replace(study, settings=replace(study.settings, operating=point)))


def ask_operating_point(study: Study) -> None:
    point = study.settings.operating_point
    aim, first, second, share = st.columns([3, 2, 2, 2])
    aim.selectbox(
        "Set the threshold for",
        AIMS,
        format_func=AIMS.__getitem__,
        **bound("aim", point.aim, lambda aim: _operate(aim=aim)),
    )
    if point.aim in ("sensitivity", "specificity"):
        first.number_input(
            f"Target {point.aim} (%)",
            min(1.0, 100 * point.target),
            max(99.9, 100 * point.target),
            step=1.0,
            format="%.1f",
            **bound("target", 100 * point.target, lambda target: _operate(target=target / 100)),
        )
    elif point.aim == "cost":
        first.number_input(
            "Price of a missed case",
            min(0.01, point.missed_case),
            step=10.0,
            **bound("missed", float(point.missed_case), lambda x: _operate(missed_case=x)),
        )
        second.number_input(
            "Price of a false alarm",
            min(0.01, point.false_alarm),
            step=10.0,
            **bound("false alarm", float(point.false_alarm), lambda x: _operate(false_alarm=x)),
        )
    with share:
        ask_prevalence(study)
