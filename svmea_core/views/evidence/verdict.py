"""Is a panel or a protocol worse than today's panel?"""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, listed
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, estimate, in_sentence
from svmea_core.evaluation.paired import difference
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import Verdict, judge, todays_panel, todays_tests
from svmea_core.study.panels import Panel, picked
from svmea_core.study.study import Study
from svmea_core.views import go
from svmea_core.views.blocks import (
    Caution,
    Chart,
    Folded,
    Headline,
    Judgement,
    Note,
    Notice,
    Table,
    View,
)
from svmea_core.views.intervals import forest
from svmea_core.views.panels.cautions import Candidate, cautions, record_of
from svmea_core.views.panels.performance import headline, validation_note
from svmea_core.views.panels.protocol_card import protocol_note
from svmea_core.views.theme import translucent
from svmea_core.views.words import in_points, points

NOTHING_TO_JUDGE = "The picked panel is today's panel, so no test would be dropped."


def decision_view(study: Study) -> View:
    """What a committee reads first."""
    panel = picked(study)
    lead = "Recommended" if panel.recommended else "Picked by the authors"
    yield Headline(f"{lead}: {headline(study, panel, todays_panel(study))}")
    yield from verdict_view(study, panel)


def verdict_view(study: Study, candidate: Candidate) -> View:
    """The whole verdict, wherever it is given."""
    yield from map(Caution, cautions(study, candidate))
    if (verdict := verdict_on(study, candidate)) is None:
        yield Notice(NOTHING_TO_JUDGE)
        return
    yield judgement(verdict)
    changes = [change_sentence(study, candidate)] if isinstance(candidate, Panel) else []
    yield [*changes, money_sentence(study, verdict), harm_sentence(study, verdict)]


def differences_view(study: Study, candidate: Candidate) -> View:
    """The figures behind the verdict."""

    def paired() -> View:
        yield Table(paired_table(study, candidate.name, record_of(candidate)), "paired comparison")
        if isinstance(candidate, Panel):
            yield Note(validation_note(study, candidate))
        else:
            yield Note(protocol_note(study, candidate))

    if verdict := verdict_on(study, candidate):
        yield Chart(partial(verdict_chart, verdict), verdict_chart_sentence(verdict), "verdict")
        yield Folded("All figures, side by side", paired, "paired")


def verdict_on(study: Study, candidate: Candidate) -> Verdict | None:
    """None for today's panel itself."""
    if isinstance(candidate, Panel) and set(candidate.names) == set(todays_tests(study)):
        return None
    return judge(study, candidate.name, candidate.cost, record_of(candidate))


def judgement(verdict: Verdict) -> Judgement:
    return Judgement(verdict.outcome, verdict_headline(verdict), difference_sentence(verdict))


def verdict_headline(verdict: Verdict) -> str:
    name, today, margin = verdict.name, verdict.reference, in_points(verdict.margin)
    if verdict.outcome == "not worse":
        return f"Not worse: {name} is within {margin} of {today}, or better."
    if verdict.outcome == "worse":
        return f"Worse: {name} loses more than {margin} against {today}."
    return f"Inconclusive: these patients cannot show whether {name} is within {margin} of {today}."


def difference_sentence(verdict: Verdict) -> str:
    gap, test = verdict.test.difference, verdict.test
    if np.isnan(gap.value):
        return f"No patient here bears on the {in_sentence(verdict.metric)}."
    size = f"{abs(gap.value) * 100:.1f}"
    change = (
        "the same" if size == "0.0" else f"{size} points {'lower' if gap.value < 0 else 'higher'}"
    )
    sentence = (
        f"On the same {test.patients:,} patients, its {in_sentence(verdict.metric)} is {change} "
        f"(95% interval of the change: {gap.low * 100:+z.1f} to {gap.high * 100:+z.1f})."
    ).replace("-", "−")
    if verdict.outcome == "not worse" and gap.high < 0:
        return f"{sentence} The loss is real, but smaller than the one you accept."
    if test.patients_needed is None:
        return sentence
    close = abs(gap.value + verdict.margin) < verdict.margin / 10
    caveat = ", or far more, since the loss lies so near the one you accept" * close
    return f"{sentence} Settling it would take roughly {test.patients_needed:,} patients{caveat}."


def change_sentence(study: Study, panel: Panel) -> str:
    """The tests that the panel drops from today's, and those that it adds."""
    today = todays_tests(study)
    ours, theirs = set(panel.names), set(today)
    changes = {
        "drops": [name for name in today if name not in ours],
        "adds": [name for name in panel.names if name not in theirs],
    }
    said = [f"{verb} {listed(names)}" for verb, names in changes.items() if names]
    return f"{panel.name} {', and '.join(said)}."


def money_sentence(study: Study, verdict: Verdict) -> str:
    show, saving = study.tariff.show, verdict.saving
    if saving == 0:
        return f"It costs the same as {verdict.reference}."
    each, yearly = show(abs(saving)), show(round(abs(verdict.yearly_saving), -2))
    yearly = yearly.removesuffix(".00")
    if not study.tariff.is_money:
        yearly = counted(round(abs(verdict.yearly_saving) / 100), "measurement")
    change = f"saves {each}" if saving > 0 else f"adds {each}"
    return (
        f"It {change} per patient, or {yearly} a year for "
        f"{counted(verdict.patients_per_year, 'patient')}."
    )


def harm_sentence(study: Study, verdict: Verdict) -> str:
    def change(figure: Estimate, noun: str) -> str:
        if np.isnan(figure.value):
            return f"an unknown number of {noun}s"
        count = round(abs(figure.value))
        amount = f"{count:,} {'fewer' if figure.value < 0 else 'more'}" if count else "no more"
        spread = f"{figure.low:+z.0f} to {figure.high:+z.0f}".replace("-", "−")
        return f"{amount} {noun}{'s' * (count != 1)} ({spread})"

    disease = study.cohort.classes[study.cohort.positive]
    return (
        f"Per 1,000 patients, of whom {1000 * verdict.prevalence:.3g} have “{disease}”, expect "
        f"{change(verdict.extra_missed, 'missed case')} and "
        f"{change(verdict.extra_false_alarms, 'false alarm')}."
    )


@memoised
def paired_table(study: Study, name: str, ours: HeldOut) -> pd.DataFrame:
    """Every metric beside today's panel and, with more than two classes, each class's."""
    today, classes = todays_panel(study), study.cohort.classes
    lines = [(title, ours.positive, metric) for metric, title in METRIC_NAMES.items()]
    if len(classes) > 2:
        each_class: tuple[Metric, ...] = ("sensitivity", "specificity")
        lines = [line for line in lines if line[2] not in each_class] + [
            (f"{METRIC_NAMES[metric]} for {title}", label, metric)
            for label, title in enumerate(classes)
            for metric in each_class
        ]
    rows = []
    for title, label, metric in lines:
        pair = ours.about(label), today.validated.held_out.about(label)
        figures = [str(estimate(record, metric)) for record in pair]
        rows.append((title, *figures, points(difference(*pair, metric))))
    return pd.DataFrame(rows, columns=["Held out", name, today.name, "Change in points"])


@memoised
def verdict_chart(verdict: Verdict) -> go.Figure:
    rows = [
        (METRIC_NAMES[metric], gap.times(100), metric == verdict.metric)
        for metric, gap in verdict.differences.items()
    ]
    figure = forest(rows, f"Change from {verdict.reference}, in percentage points", "+z.1f", 0)
    margin = 100 * verdict.margin
    left = 1.15 * np.nanmin([-2 * margin, *(gap.low for _, gap, _ in rows)])
    right = 1.15 * np.nanmax([margin, *(gap.high for _, gap, _ in rows)])
    # The margin applies to the first row alone.
    shade = {"fillcolor": translucent("#D55E00", 0.18), "line_width": 0, "layer": "below"}
    figure.add_shape(type="rect", x0=left, x1=-margin, y0=-0.5, y1=0.5, **shade)
    for x, text, anchor in ((-margin, "More loss than you accept", "right"), (0, "Same", "center")):
        figure.add_annotation(
            x=x, y=1, yref="paper", text=text, xanchor=anchor, yanchor="bottom", showarrow=False
        )
    return figure.update_layout(height=260, xaxis_range=[left, right])


def verdict_chart_sentence(verdict: Verdict) -> str:
    place = {"not worse": "stays clear of", "worse": "lies wholly in"}.get(verdict.outcome)
    gap, name = verdict.test.difference, in_sentence(verdict.metric)
    if place is None and not gap.low <= -verdict.margin <= gap.high:
        return "Too few patients have the disease, or are free of it, to trust these intervals."
    return f"The 95% interval for {name} {place or 'crosses the edge of'} the shaded zone."
