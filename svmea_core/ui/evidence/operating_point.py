"""Widgets for the threshold and the prevalence."""

from dataclasses import replace
from typing import Any

import streamlit as st

from svmea_core.evaluation.operating import Aim
from svmea_core.study.evidence.verdict import prevalence, with_evidence
from svmea_core.study.study import Study
from svmea_core.ui.evidence.todays_practice import state
from svmea_core.ui.fields import bound
from svmea_core.ui.session import require_study, set_study

AIMS: dict[Aim, str] = {
    "balanced": "Balanced: every class counts equally",
    "sensitivity": "A target sensitivity",
    "specificity": "A target specificity",
    "cost": "The least total cost of errors",
    "likeliest": "The likeliest diagnosis",
}


def ask_prevalence(study: Study) -> None:
    stated = study.settings.evidence.prevalence
    in_table = prevalence(with_evidence(study, prevalence=None))
    st.number_input(
        "Prevalence (%)",
        min(0.01, 100 * (stated or 1)),
        max(99.99, 100 * (stated or 0)),
        value=None,
        step=1.0,
        placeholder=f"{100 * in_table:.1f}, as in the table",
        help="How common the disease is where the panel will be used. Probabilities, the "
        "threshold, predictive values and counts per 1,000 patients follow it.",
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
            **bound("aimed at", 100 * point.target, lambda target: _operate(target=target / 100)),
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
