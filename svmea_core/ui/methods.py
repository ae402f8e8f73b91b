"""Choose the methods to compare, and start the comparison."""

from functools import partial

import streamlit as st

from svmea_core.data.names import counted
from svmea_core.methods.catalogue import FAMILIES
from svmea_core.study.steps.comparison import (
    available,
    chosen,
    comparison_steps,
    entries,
    with_methods,
)
from svmea_core.study.study import Study
from svmea_core.ui.fields import bound
from svmea_core.ui.jobs import show_job, start
from svmea_core.ui.session import require_study, set_study, visitor


def offer_comparison(study: Study) -> None:
    """A button for the chosen methods that have no result, or their progress."""
    waiting = [step for step in comparison_steps(study) if study.get(step) is None]
    job = visitor().job
    if job and any(step in job.plan for step in waiting):
        with st.container(border=True):
            show_job(job, "page")
    elif waiting:
        if any(map(study.out_of_date, waiting)):
            st.info(
                "The data, costs or settings have changed since the methods were compared.",
                icon=":material/update:",
            )
        more = f"Add {counted(len(waiting), 'method')}"
        label = more if entries(study) else "Compare the methods"
        if st.button(label, type="primary", disabled=job is not None):
            start("Compare the methods", *waiting)


def show_method_choices(study: Study) -> None:
    suitable, ticked = available(study), chosen(study)
    for family, methods in FAMILIES.items():
        with st.container(gap="xsmall"):
            st.caption(family)
            for key in filter(suitable.__contains__, methods):
                label = f"**{methods[key].name}.** {methods[key].when}"
                st.checkbox(label, **bound(f"compare {key}", key in ticked, partial(_toggle, key)))


def _toggle(key: str, ticked: bool) -> None:
    study = require_study()
    others = [each for each in chosen(study) if each != key]
    set_study(with_methods(study, *others, *[key] * ticked))
