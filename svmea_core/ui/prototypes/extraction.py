"""Getting the prototypes of the picked panel, and the settings for that."""

from dataclasses import replace

import streamlit as st

from svmea_core.prototypes.extraction import Trace
from svmea_core.prototypes.settings import (
    CLIMBS,
    LIMITS,
    PLAIN,
    Approach,
    Credit,
    PrototypeSettings,
)
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.panels import explained
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.ui.display import show
from svmea_core.ui.fields import choose, count, switch
from svmea_core.ui.jobs import require_result, require_results
from svmea_core.ui.session import set_study
from svmea_core.views.explanation.prototypes import progress_view

CREDITS: dict[Credit, str] = {
    "best": "Its best team's result",
    "mean": "The mean of its teams' results",
    "worst": "Its worst team's result",
}
APPROACHES: dict[Approach, str] = {
    "pedagogical": "All training rows (pedagogical)",
    "decompositional": "The support vectors only (decompositional)",
}


def require_prototypes(study: Study) -> Extracted:
    """The prototypes and their card start unasked once the SVM is ready."""
    if explained(study) is None:
        require_result(CARD, "Train the SVM and extract its prototypes")
    require_results([PROTOTYPES, CARD], "Extract the prototypes", live=show_progress)
    return study[PROTOTYPES]


def show_progress(trace: Trace) -> None:
    show(progress_view(trace))


def show_prototype_settings(study: Study) -> None:
    old = study.settings.prototypes
    box = st.expander(
        "Expert settings", icon=":material/tune:", key="extraction", on_change="rerun"
    )
    if not box.open:
        return
    with box:
        new = _fields(old)
        with st.container(horizontal=True):
            if st.button("Use the book's plain coevolution", disabled=old == PLAIN):
                new = PLAIN
            if st.button("Back to the defaults", disabled=old == PrototypeSettings()):
                new = PrototypeSettings()
    if new != old:
        set_study(replace(study, settings=replace(study.settings, prototypes=new)))
        st.rerun()


def _fields(old: PrototypeSettings) -> PrototypeSettings:
    left, right = st.columns(2)
    with left:
        approach = choose("Learn the SVM's diagnoses of", APPROACHES, old.approach)
        per_class = count(
            "Most prototypes per class",
            LIMITS["per_class"],
            old.per_class,
            help="A class gets more than one only for a distinct kind of patient.",
        )
        synthetic = count(
            "Synthetic patients",
            LIMITS["synthetic"],
            old.synthetic,
            step=1000,
            help="Mixtures of two real patients, diagnosed by the SVM, to learn from.",
        )
        refine = switch("Refine the prototypes and weight the attributes", old.refine)
        climbing = switch("Select the attributes by hill climbing", old.climbs > 0)
    with right:
        population = count("Population", LIMITS["population"], old.population)
        generations = count("Generations", LIMITS["generations"], old.generations)
        credit = choose("Credit an individual with", CREDITS, old.credit)
        archive = count(
            "Teams in the archive",
            LIMITS["archive"],
            old.archive,
            help="The best complete teams are kept and rejoin the populations. With 0 none is.",
        )
    climbs = (old.climbs or CLIMBS) * climbing
    return PrototypeSettings(
        per_class,
        population,
        generations,
        credit,
        synthetic,
        refine,
        approach,
        archive,
        climbs,
        old.pruning,
    )
