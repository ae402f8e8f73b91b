"""The verdict on a panel or a protocol, and the figures behind it."""

from functools import partial

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, estimate, in_sentence
from svmea_core.evaluation.paired import difference
from svmea_core.evidence.verdict import Verdict
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import Candidate, picked_verdict, verdict_on
from svmea_core.study.panels import Panel, nearly_as_good, picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import (
    Caution,
    Chart,
    Folded,
    Judgement,
    Note,
    Table,
    View,
    side_by_side,
)
from svmea_core.views.evidence import advice
from svmea_core.views.evidence.subgroups import failure_sentences
from svmea_core.views.intervals import forest
from svmea_core.views.panels.bill import bill_table
from svmea_core.views.panels.cautions import cautions
from svmea_core.views.panels.performance import validation_note
from svmea_core.views.panels.protocol_card import protocol_note
from svmea_core.views.theme import translucent
from svmea_core.views.words import points

MOST_FAILURES = 2  # on the first page; the rest are among the subgroups


def decision_view(study: Study) -> View:
    """What a committee reads first: the verdict on the picked panel, and every order's price."""
    yield from verdict_view(study, picked(study))
    yield from orders_view(study)


def orders_view(study: Study) -> View:
    bill, verdict = Table(bill_table(study, picked(study)), "bill"), picked_verdict(study)
    if verdict:
        yield side_by_side(bill, Table(paired_table(study, verdict, True), "scores"))
    else:
        yield bill


def answer_view(study: Study, candidate: Candidate) -> View:
    """The advice, after a required sensitivity that was missed, and any reason to doubt it."""
    verdict = verdict_on(study, candidate)
    if verdict and verdict.missed_requirement:
        yield Caution(advice.requirement_sentence(study, verdict))
    yield advice.judgement(study, verdict) if verdict else _nothing_to_judge(study)
    yield from map(Caution, cautions(study, candidate))


def _nothing_to_judge(study: Study) -> Judgement:
    """The picked tests are today's."""
    reason, detail = "the picked panel holds the very same", "Nothing would change."
    if picked(study).recommended:
        reason = "no cheaper panel is as good"
        if second := nearly_as_good(study):
            detail = (
                f"{second.name} is nearly as good, at {second.score.value:.1%} for "
                f"{study.tariff.show(second.cost)}. Pick it on the Panels page to have it judged."
            )
    return Judgement("keep", f"Keep today's tests: {reason}.", detail)


def verdict_view(study: Study, candidate: Candidate) -> View:
    """The whole verdict, wherever it is given."""
    yield from answer_view(study, candidate)
    yield from reasons_view(study, candidate)


def reasons_view(study: Study, candidate: Candidate) -> View:
    """For whom it fails, and what a change would mean."""
    if failures := failure_sentences(study, candidate):
        yield Caution(" ".join(failures[:MOST_FAILURES]))
    if verdict := verdict_on(study, candidate):
        said = list(advice.consequences(study, verdict))
        if isinstance(candidate, Panel):
            said.insert(0, advice.change_sentence(study, candidate, verdict))
        yield said


def differences_view(study: Study, candidate: Candidate) -> View:
    """The figures behind the verdict."""
    if (verdict := verdict_on(study, candidate)) is None:
        return

    def paired() -> View:
        yield Table(paired_table(study, verdict), "paired comparison")
        if isinstance(candidate, Panel):
            yield Note(validation_note(study, candidate))
        else:
            yield Note(protocol_note(study, candidate))

    yield Chart(partial(verdict_chart, verdict), verdict_chart_sentence(verdict), "verdict")
    if isinstance(candidate, Panel):
        yield from filter(None, [advice.same_sensitivity_sentence(study, candidate, verdict)])
    yield Folded("All figures, side by side", paired, "paired")


def _leading(verdict: Verdict) -> list[Metric]:
    return list(dict.fromkeys((verdict.metric, "sensitivity", "specificity")))


@memoised
def paired_table(study: Study, verdict: Verdict, short: bool = False) -> pd.DataFrame:
    """Both sides on the compared patients. With more than two classes, a class is named."""
    ours, theirs = verdict.finding.ours, verdict.today.held_out
    classes, rows = verdict.today.class_names(study.cohort), []
    for metric in _leading(verdict) if short else METRIC_NAMES:
        by_class = len(study.cohort.classes) > 2 and metric in ("sensitivity", "specificity")
        every = by_class and not short and len(classes) > 2
        for label in range(len(classes)) if every else [ours.positive]:
            pair = ours.about(label), theirs.about(label)
            title = METRIC_NAMES[metric] + f" for {classes[label]}" * by_class
            figures = [str(estimate(record, metric)) for record in pair]
            rows.append((title, *figures, points(difference(*pair, metric))))
    costs = (verdict.cost, verdict.today.cost)
    rows.append(("Cost per patient", *map(study.tariff.show, costs), ""))
    table = pd.DataFrame(rows, columns=["Held out", verdict.name, verdict.today.name, "Change"])
    return table.iloc[:, :3] if short else table.rename(columns={"Change": "Change in points"})


@memoised
def verdict_chart(verdict: Verdict) -> go.Figure:
    rows = [
        (METRIC_NAMES[metric], verdict.change(metric).times(100), metric == verdict.metric)
        for metric in _leading(verdict)
    ]
    figure = forest(rows, f"Change from {verdict.reference}, in percentage points", "+z.1f", 0)
    margin = 100 * verdict.margin
    left = 1.15 * np.nanmin([-2 * margin, *(gap.low for _, gap, _ in rows)])
    right = 1.15 * np.nanmax([margin, *(gap.high for _, gap, _ in rows)])
    shade = {"fillcolor": translucent("#D55E00", 0.18), "line_width": 0, "layer": "below"}
    figure.add_shape(type="rect", x0=left, x1=-margin, y0=0, y1=1, yref="paper", **shade)
    for x, text, anchor in ((-margin, "More loss than you accept", "right"), (0, "Same", "center")):
        figure.add_annotation(
            x=x, y=1, yref="paper", text=text, xanchor=anchor, yanchor="bottom", showarrow=False
        )
    return figure.update_layout(height=260, xaxis_range=[left, right])


def verdict_chart_sentence(verdict: Verdict) -> str:
    if not verdict.test.measured:
        return "Too few patients have the disease, or are free of it, to trust these intervals."
    needed = "stay clear of the shaded zone" if verdict.saving > 0 else "lie right of “Same”"
    return (
        f"To pass, the interval for {in_sentence(verdict.metric)} must {needed}, and no dot may "
        "be in the shade."
    )
