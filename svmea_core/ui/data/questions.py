"""The questions about a table that only its owner can answer."""

import re
from dataclasses import replace

import streamlit as st

from svmea_core.data.codes import suspected_codes
from svmea_core.data.dataset import FEW_PATIENTS, Dataset
from svmea_core.data.diagnosis import MOST_CLASSES
from svmea_core.data.names import listed, name_key
from svmea_core.data.notices import questions, suspicion
from svmea_core.data.roles import with_class_names, with_codes, with_positive, with_verdict
from svmea_core.study.study import Study
from svmea_core.ui.data.column_roles import apply_choices, choose_merge
from svmea_core.ui.text import literal

_SHOWN = 8
_CODE = re.compile(r"[-+]?[\d.]+")


def ask_about_diagnosis(study: Study) -> None:
    choices = study.data.choices
    if not choices.unconfirmed:
        return
    with st.container(border=True):
        question = f"Is the disease “{choices.positive}” in “{choices.target}”?"
        st.warning(
            f"**{literal(question)}** {literal(' '.join(questions(study.data)))}",
            icon=":material/help:",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Yes, that is the disease", type="primary"):
                apply_choices(study, with_positive(choices, choices.positive))
            st.caption("If not, choose above.")


def ask_about_leaks(study: Study) -> None:
    table, choices = study.data.table, study.data.choices
    if not choices.suspects:
        return
    names = list(choices.suspects)
    with st.container(border=True):
        name = names[0]
        state = "It is in use" if name in choices.predictors else "It is left out"
        st.warning(
            f"**{literal(suspicion(name, choices.suspects[name]))}** Is it known before the "
            f"diagnosis is made, and not part of its definition? {state} until you answer.",
            icon=":material/warning:",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("No: leave it out", type="primary"):
                apply_choices(study, with_verdict(table, choices, [name], honest=False))
            if st.button("Yes: it is an honest test"):
                apply_choices(study, with_verdict(table, choices, [name], honest=True))
            if len(names) > 1:
                if st.button(f"All {len(names)} are honest tests", type="tertiary"):
                    apply_choices(study, with_verdict(table, choices, names, honest=True))
                st.caption(literal(f"The same question follows for {listed(names[1:], 4)}."))


def ask_about_small_classes(study: Study) -> None:
    data, counts = study.data, study.data.class_patients
    small = [label for label, count in counts.items() if count < FEW_PATIENTS]
    if has_suspected_class(data):
        return
    if not small or not 2 < len(counts) <= MOST_CLASSES:
        return
    with st.container(border=True):
        st.markdown(
            f"**Fewer than {FEW_PATIENTS} patients have the diagnosis {literal(listed(small))}**, "
            "too few for a trustworthy result. Merge them with a like class, or leave them out."
        )
        choose_merge(study, small, "small")


def ask_for_class_names(study: Study) -> None:
    """Only before the analysis, since new names put its results out of date."""
    table, choices = study.data.table, study.data.choices
    codes = list(study.data.diagnoses.categories)
    coded = 2 <= len(codes) <= _SHOWN and all(map(_CODE.fullmatch, codes))
    if study.results or not coded or has_suspected_class(study.data):
        return
    with st.form(f"names {study.data.fingerprint}"):
        st.markdown(
            "**The diagnoses are codes.** If you name them, the pages and the report use the names."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = [
                st.text_input(literal(f"“{code}” means"), max_chars=40).strip() or code
                for code in codes
            ]
            if not st.form_submit_button("Use these names"):
                return
    renamed = {code: name for code, name in zip(codes, names, strict=True) if name != code}
    if len(set(map(name_key, names))) < len(names) or any(map(_CODE.fullmatch, renamed.values())):
        st.error("Give each class a name of its own, in words.", icon=":material/error:")
    elif renamed:
        apply_choices(study, with_class_names(table, choices, renamed))


def ask_about_codes(study: Study) -> bool:
    """Returns whether there is a question."""
    table, choices = study.data.table, study.data.choices
    codes = suspected_codes(table, choices)
    columns = list(dict.fromkeys(code.column for code in codes))[:_SHOWN]
    codes = [code for code in codes if code.column in columns]  # an answer settles a whole column
    if not codes:
        return False
    with st.container(border=True):
        st.markdown("**Do these values mean “not measured”?** For now they count as results.")
        ticked = [code for code in codes if st.checkbox(literal(code), True)]
        with st.container(horizontal=True):
            treat = st.button("Treat the ticked ones as missing", disabled=not ticked)
            if not (st.button("All are real results") or treat):
                return True
    missing, real = dict(choices.missing_codes), list(choices.real_values)
    for code in codes:
        if treat and code in ticked:
            missing[code.column] = (*missing.get(code.column, ()), code.value)
        else:
            real.append(code.column)
    apply_choices(study, with_codes(table, replace(choices, real_values=tuple(real)), missing))
    return True


def has_suspected_class(data: Dataset) -> bool:
    """Whether one of the classes may only be a code for missing, which is asked first."""
    codes = suspected_codes(data.table, data.choices)
    return any(code.column == data.choices.target for code in codes)
