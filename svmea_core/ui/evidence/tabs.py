"""One function for each tab. Only the open tab is drawn."""

import plotly.graph_objects as go
import streamlit as st

from svmea_core.charts import evidence as charts
from svmea_core.charts import probabilities as curves
from svmea_core.data.read.reading import read_table
from svmea_core.errors import InputError
from svmea_core.study.evidence import tables, wording
from svmea_core.study.evidence.external import validate_externally, with_external
from svmea_core.study.evidence.subgroups import subgroup_columns, usual_columns
from svmea_core.study.evidence.verdict import (
    TODAY,
    Verdict,
    judge,
    picked_is_today,
    today_is_marked,
    todays_panel,
)
from svmea_core.study.panels import picked
from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.cases import CASES
from svmea_core.study.steps.protocols import STAGED, picked_protocol
from svmea_core.study.study import Study
from svmea_core.study.wording import threshold_sentence, validation_note
from svmea_core.ui.cautions import show_cautions
from svmea_core.ui.data.opening import offer_upload
from svmea_core.ui.display import show_chart, show_table
from svmea_core.ui.evidence.todays_practice import ask_operating_point, ask_terms, state
from svmea_core.ui.fields import bound
from svmea_core.ui.jobs import require_results
from svmea_core.ui.panels.protocols import DESIGN
from svmea_core.ui.session import require_study, set_study
from svmea_core.ui.text import literal, refusals

_ALERTS = {
    "not worse": (st.success, ":material/check_circle:"),
    "worse": (st.error, ":material/cancel:"),
    "inconclusive": (st.warning, ":material/help:"),
}


def require_today(study: Study) -> None:
    try:
        marked = today_is_marked(study)
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        st.button("Compare with all tests", on_click=state, kwargs={"today": ()})
        st.stop()
    if marked:
        require_results([TODAY], "Validate today's panel")


def show_outcome(verdict: Verdict) -> None:
    alert, icon = _ALERTS[verdict.outcome]
    headline, detail = wording.verdict_headline(verdict), wording.difference_sentence(verdict)
    alert(f"**{literal(headline)}**\n\n{literal(detail)}", icon=icon)


def _side_by_side(*shown: tuple[go.Figure, str]) -> None:
    places = st.columns(len(shown), gap="large", vertical_alignment="bottom")
    for place, (figure, sentence) in zip(places, shown, strict=True):
        with place:
            show_chart(figure, sentence)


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
        panel, protocol = picked(study), picked_protocol(study)
        name, cost, record = panel.name, float(panel.cost), panel.validated.held_out
        if staged and protocol:
            name, cost, record = protocol.name, protocol.cost, protocol.held_out
        elif picked_is_today(study):
            st.info(f"{wording.NOTHING_TO_JUDGE} Pick a cheaper one.", icon=":material/info:")
            st.page_link("pages/panels.py", label="Go to Panels", icon=":material/arrow_back:")
            return
        verdict = judge(study, name, cost, record)
        show_outcome(verdict)
        show_cautions(study, panel)
        points = [wording.change_sentence(study)] if name == panel.name else []
        points += [wording.money_sentence(study, verdict), wording.harm_sentence(study, verdict)]
        st.markdown("\n".join(f"- {literal(point)}" for point in points))
        show_chart(charts.verdict_chart(verdict), charts.verdict_chart_sentence(verdict))
    figures = st.expander("All figures, side by side", key="paired", on_change="rerun")
    if figures.open:
        with figures:
            show_table(tables.paired_table(study, name, record), "paired comparison")
            st.caption(validation_note(study, panel))


def show_threshold(study: Study) -> None:
    require_today(study)
    ask_operating_point(study)
    threshold = threshold_sentence(study, picked(study))
    st.markdown(literal(f"{threshold} {wording.predictive_sentence(study)}"))
    show_table(tables.operating_table(study), "operating point")
    st.caption(
        "Each fold's threshold was chosen on its own training patients, so the held-out figure "
        "can fall either side of a target. Every page and every new patient uses this threshold."
    )


def show_probabilities(study: Study) -> None:
    require_today(study)
    cohort, label = study.cohort, study.cohort.positive
    if len(cohort.classes) > 2:
        label = cohort.classes.index(st.selectbox("Class, against the rest", cohort.classes, label))
    panels = [picked(study)] + [todays_panel(study)] * (not picked_is_today(study))
    named = tuple((panel.name, panel.validated.held_out.about(label)) for panel in panels)
    record = named[0][1]
    _side_by_side(
        (curves.calibration_chart(record), wording.calibration_sentence(record)),
        (curves.decision_chart(record, named), wording.decision_sentence(record)),
    )
    more = st.expander("ROC and precision curves", key="curves", on_change="rerun")
    if more.open:
        with more:
            _side_by_side(
                (curves.ranking_chart(record, named), curves.roc_sentence(record)),
                (curves.precision_chart(record, named), wording.ranking_sentence(record)),
            )
    st.caption("These curves hold at the table's own prevalence.")


def show_baselines(study: Study) -> None:
    st.caption("Would a simpler model do as well, given the same folds and the same tests?")
    require_results([BASELINES], "Fit the baselines")
    show_chart(charts.baselines_chart(study), wording.baselines_sentence(study))
    show_table(tables.baselines_table(study), "baselines")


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
        show_chart(charts.subgroups_chart(study, column), wording.subgroups_sentence(study, column))
        show_table(tables.subgroups_table(study, column), "subgroups")
        st.caption("Among many groups, one can look poor by chance. Treat a gap as a lead.")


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
        _show_second_table(study)
    st.button("Remove the second table", on_click=state, kwargs={"external": None})


def _show_second_table(study: Study) -> None:
    with st.spinner("Scoring the second table"):
        external = validate_externally(study)
    assert external is not None
    st.markdown(f"**{literal(wording.external_sentence(study, external))}**")
    notices = literal(" ".join(external.notices))
    if external.rows_in_both:
        rows = ", ".join(map(str, external.rows_in_both[:20]))
        more = ", …" * (len(external.rows_in_both) > 20)
        st.warning(f"{notices} Rows in both: {rows}{more}", icon=":material/group:")
    else:
        st.caption(notices)
    if external.verdict:
        show_outcome(external.verdict)
    show_table(tables.external_table(study, external), "external validation")
    record = external.held_out
    _side_by_side(
        (curves.calibration_chart(record), wording.calibration_sentence(record)),
        (charts.shift_chart(study, external), wording.shift_sentence(external)),
    )
    show_table(tables.shift_table(study, external), "shifts")


def show_tests(study: Study) -> None:
    st.caption("What does each test add, what does it really cost, and what could replace it?")
    require_results([CASES], "Weigh each test")
    show_chart(charts.cases_chart(study), wording.cases_sentence(study))
    st.markdown(
        "**In the panel.** “Folds” counts the repeats of the search that chose the test, and "
        "“Front” the panels on offer that hold it."
    )
    show_table(tables.cases_table(study, True), "tests in the panel")
    if not all(case.in_panel for case in study[CASES].cases):
        st.markdown("**Left out**")
        show_table(tables.cases_table(study, False), "tests left out")
    st.caption(wording.cases_note(study))
