"""What an export leaves open, and who is in the study."""

import streamlit as st

from svmea_core.data.names import counted, names_diagnosis
from svmea_core.data.shape.steps import Conversion, Doubt
from svmea_core.data.subcohorts import Gaps
from svmea_core.study.study import Study
from svmea_core.ui.data.condition_builder import build_comparison
from svmea_core.ui.data.shape_changes import change_steps, undoable
from svmea_core.ui.data.shape_joins import offer_join
from svmea_core.ui.text import literal


def _lacks_diagnosis(study: Study) -> bool:
    """Whether this is a laboratory's export with nothing in it that is surely a diagnosis."""
    data, steps = study.data, study.data.steps
    if steps.joins or not data.choices.guessed or not (steps.pivot or steps.turn or steps.visits):
        return False
    target = data.choices.target
    return not names_diagnosis(target) or bool(steps.pivot and target in steps.pivot.units)


def export_waits(study: Study) -> bool:
    """Whether an answer is due that may change the table, and with it every other question."""
    data = study.data
    return bool((data.shaping and data.shaping.questions) or (data.gaps and data.gaps.widespread))


def ask_about_export(study: Study) -> None:
    """One question at a time, since each answer may change the next."""
    data = study.data
    if data.shaping and data.shaping.questions:
        question = data.shaping.questions[0]
        with st.container(border=True):
            st.warning(literal(question.text), icon=":material/help:")
            _ANSWERS[question.kind](study, question)
    elif (gaps := data.gaps) and gaps.widespread:
        with st.container(border=True):
            st.warning(literal(f"{gaps.text} Study only those tested?"), icon=":material/help:")
            with st.container(horizontal=True):
                _offer_cohorts(study, gaps, "asked")
                if st.button(f"Keep all {data.patients:,}"):
                    change_steps(study, skip=(*data.options.skip, "offer"))
    elif _lacks_diagnosis(study):
        with st.container(border=True):
            offer_join(study, "Is the diagnosis in another file? Join it by patient id")


def choose_patients(study: Study) -> None:
    data, only = study.data, study.data.options.only
    for condition in only:
        if undoable(f"Only patients who meet “{condition}”.", f"undo only {condition}"):
            change_steps(study, only=tuple(each for each in only if each != condition))
    st.markdown("**Study only the patients who meet a condition**")
    built = build_comparison(data.table, list(data.table.columns), f"only {id(data)}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(
            "The condition",
            str(built or ""),
            placeholder="age >= 18 and (ward = ICU or CRP is measured)",
            key=f"condition {id(data)} {built}",
        )
        add = st.button("Add the condition")
    if add:
        change_steps(study, only=(*only, text))
    if (gaps := data.gaps) and not gaps.widespread:
        st.caption(literal(gaps.text))
        with st.container(horizontal=True):
            _offer_cohorts(study, gaps, "rare")
    elif "offer" in data.options.skip and st.button("Offer the tested patients again"):
        change_steps(study, skip=tuple(kind for kind in data.options.skip if kind != "offer"))


def _offer_cohorts(study: Study, gaps: Gaps, place: str) -> None:
    for offer in gaps.offers:
        label = f"{offer.condition}: {counted(offer.patients, 'patient')}"
        hint = f"Most of them have {counted(offer.tests, 'attribute')}."
        if st.button(literal(label), help=hint, key=f"{place} {offer.condition}"):
            change_steps(study, only=(*study.data.options.only, offer.condition))


def _ask_for_factor(study: Study, question: Doubt) -> None:
    asked = question.conversion
    assert asked
    with st.container(horizontal=True, vertical_alignment="bottom"):
        factor = st.number_input(
            literal(f"1 {asked.unit} is how many {asked.into}?"),
            value=asked.factor,
            format="%g",
            key=f"factor {asked}",
            width=280,
        )
        convert = st.button("Convert them", type="primary")
        leave = st.button("Leave them out")
    if convert or leave:
        answer = Conversion(asked.test, asked.unit, asked.into, None if leave else factor or 0)
        change_steps(study, conversions=(*study.data.options.conversions, answer))


def _ask_about_ids(study: Study, question: Doubt) -> None:
    assert study.data.shaping
    pairs = [pair for each in study.data.shaping.unmatched for pair in each.alike][:3]
    with st.container(horizontal=True, vertical_alignment="center"):
        same = st.button("Yes: join them", type="primary")
        different = st.button("No: they are different patients")
        st.caption(literal(", ".join(f"“{here}” and “{there}”" for here, there in pairs)))
    if same or different:
        change_steps(study, same_ids=same)


def _ask_about_dates(study: Study, question: Doubt) -> None:
    with st.container(horizontal=True):
        april = st.button("3 April: the day comes first")
        march = st.button("March 4: the month comes first")
    if april or march:
        change_steps(study, day_first=april)


_ANSWERS = {"unit": _ask_for_factor, "ids": _ask_about_ids, "dates": _ask_about_dates}
