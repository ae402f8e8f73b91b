"""The expert settings that the SVM and Panels pages share."""

from dataclasses import replace

import streamlit as st

from svmea_core.data.scaling import Scaling
from svmea_core.panels.settings import EFFORTS
from svmea_core.study.duration import duration
from svmea_core.study.settings import Settings
from svmea_core.study.study import Study
from svmea_core.svm.recipe import Objective, default_spec
from svmea_core.svm.spec import Kernel, Scheme
from svmea_core.ui.fields import choose, count, following, switch
from svmea_core.ui.session import set_study

OBJECTIVES: dict[Objective, str] = {
    "balanced_accuracy": "Balanced accuracy: every class counts equally",
    "accuracy": "Accuracy: every patient counts equally",
    "auc": "AUC: rank patients well at any threshold",
    "specificity": "Specificity at a required sensitivity",
}
KERNELS: dict[Kernel, str] = {
    "rbf": "Radial (RBF): any smooth boundary",
    "linear": "Linear: a flat boundary",
    "polynomial": "Polynomial of degree 3",
    "sigmoid": "Sigmoid",
}
SCHEMES: dict[Scheme, str] = {
    "ovo": "One against one",
    "ova": "One against all",
    "dag": "Decision graph (DAG)",
}
SCALINGS: dict[Scaling, str] = {
    "robust": "Robust to skew and typing errors",
    "rank": "Ranks",
    "minmax": "Smallest to largest value",
}


def show_settings(study: Study) -> None:
    expander = st.expander(
        "Expert settings", icon=":material/tune:", key="expert", on_change="rerun"
    )
    if not expander.open:
        return
    with expander:
        left, right = st.columns(2, gap="large")
        with left:
            settings = _search_settings(study)
        with right:
            settings = _svm_settings(settings, len(study.cohort.classes))
    if settings != study.settings:
        set_study(replace(study, settings=settings))
        st.rerun()


def _search_settings(study: Study) -> Settings:
    old = study.settings
    metric = choose("What to aim for", OBJECTIVES, old.metric)
    required = old.required_sensitivity if metric == old.metric else None
    if metric == "specificity":
        percent = round(100 * old.recipe.required_sensitivity)
        stated = st.slider("Required sensitivity (%)", 50, 99, **following("required", percent))
        required = required if stated == percent else stated / 100
    efforts = {name: f"{name.title()}: {duration(study, name)}" for name in EFFORTS}
    effort = choose("Effort", efforts, old.effort, help="More effort tries more panels.")
    by_count = study.tariff.is_money and switch(
        "Search on the number of tests, not on their cost", old.count_attributes
    )
    return replace(
        old, metric=metric, required_sensitivity=required, effort=effort, count_attributes=by_count
    )


def _svm_settings(old: Settings, classes: int) -> Settings:
    kernel = choose("Kernel", KERNELS, old.svm.kernel, help="The shape of the boundary.")
    scheme = old.svm.scheme
    if classes > 2:
        scheme = choose("Several classes", SCHEMES, scheme)
    svm = old.svm if kernel == old.svm.kernel else default_spec(kernel)
    scaling = choose("Scaling", SCALINGS, old.scaling)
    seed = count("Seed", (0, 2**31), old.seed, help="One seed always gives one result.")
    return replace(old, svm=replace(svm, scheme=scheme), scaling=scaling, seed=seed)
