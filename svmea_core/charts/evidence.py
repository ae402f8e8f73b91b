"""Figures with their intervals: the verdict, baselines, subgroups, tests and shifts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from svmea_core.charts.theme import ACCENT, MUTED, escape, styled, translucent
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate, in_sentence
from svmea_core.evaluation.shift import LARGE_SHIFT
from svmea_core.memo import memoised
from svmea_core.study.evidence.external import External
from svmea_core.study.evidence.subgroups import subgroups
from svmea_core.study.evidence.tables import baseline_records
from svmea_core.study.evidence.verdict import Verdict, judged_metric
from svmea_core.study.panels import picked
from svmea_core.study.steps.cases import CASES
from svmea_core.study.study import Study

MOST_SHIFTS = 15
LONGEST_LABEL = 40
_DOTTED = {"color": MUTED, "dash": "dot", "width": 1.5}


def error_bars(figures: Sequence[Estimate], colour: str) -> dict[str, Any]:
    return {
        "array": [each.high - each.value for each in figures],
        "arrayminus": [each.value - each.low for each in figures],
        "color": colour,
        "thickness": 2,
        "width": 4,
    }


def _rows(names: Sequence[str]) -> dict[str, Any]:
    """An axis with a row for each name. Rows go by position, since names can repeat."""
    short = [n if len(n) <= LONGEST_LABEL else f"{n[: LONGEST_LABEL - 1]}…" for n in names]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [escape(name) for name in short],
        "range": [len(names) - 0.4, -0.6],
        "showgrid": False,
        "zeroline": False,
    }


def _forest(
    rows: Sequence[tuple[str, Estimate, bool]], title: str, spec: str, mark: float
) -> go.Figure:
    """A dot and an interval for each (name, figure, stressed), and a dotted line at `mark`."""
    figure = go.Figure()
    for stressed, colour in ((True, ACCENT), (False, MUTED)):
        places = [place for place, row in enumerate(rows) if row[2] == stressed]
        figures = [rows[place][1] for place in places]
        figure.add_scatter(
            x=[each.value for each in figures],
            y=places,
            error_x=error_bars(figures, colour),
            text=[format(each, spec) for each in figures],
            mode="markers",
            marker={"color": colour, "size": 12},
            hovertemplate="%{text}<extra></extra>",
        )
    figure.add_shape(type="line", x0=mark, x1=mark, y0=0, y1=1, yref="paper", line=_DOTTED)
    return styled(
        figure,
        height=120 + 36 * len(rows),
        showlegend=False,
        xaxis={"title": title, "tickformat": ".0%" if "%" in spec else "", "zeroline": False},
        yaxis=_rows([name for name, _, _ in rows]),
    )


@memoised
def verdict_chart(verdict: Verdict) -> go.Figure:
    rows = [
        (METRIC_NAMES[metric], gap.times(100), metric == verdict.metric)
        for metric, gap in verdict.differences.items()
    ]
    figure = _forest(rows, f"Change from {verdict.reference}, in percentage points", "+z.1f", 0)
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


@memoised
def baselines_chart(study: Study) -> go.Figure:
    metric = judged_metric(study)
    rows = [(n, estimate(each, metric), n == "SVM") for n, each in baseline_records(study).items()]
    return _forest(rows, f"{METRIC_NAMES[metric]}, held out", ".1%", rows[0][1].value)


@memoised
def subgroups_chart(study: Study, column: str) -> go.Figure:
    metric = judged_metric(study)
    everyone = estimate(picked(study).validated.held_out, metric)
    rows = [(group.name, group.figures[metric], True) for group in subgroups(study, column)]
    title = f"{METRIC_NAMES[metric]}, held out"
    return _forest([("Everyone", everyone, False), *rows], title, ".1%", everyone.value)


@memoised
def cases_chart(study: Study) -> go.Figure:
    metric = judged_metric(study)
    held = [case for case in study[CASES].cases if case.in_panel]
    held.sort(key=lambda case: case.dropped[metric].value)
    rows = [(case.name, case.dropped[metric].times(100), True) for case in held]
    return _forest(rows, f"Change in {in_sentence(metric)} without the test, in points", "+z.1f", 0)


def shift_chart(study: Study, external: External) -> go.Figure:
    shifts, panel = external.shifts[:MOST_SHIFTS], set(picked(study).names)
    figure = go.Figure()
    for name, used, colour in (("In the panel", True, ACCENT), ("Not used", False, MUTED)):
        places = [i for i, each in enumerate(shifts) if (each.attribute in panel) == used]
        figure.add_bar(
            x=np.clip([shifts[place].standardised for place in places], -10, 10),
            y=places,
            name=name,
            orientation="h",
            marker_color=colour,
            hovertemplate="%{x:+.2f}<extra></extra>",
        )
    for x in (-LARGE_SHIFT, LARGE_SHIFT):
        figure.add_shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line=_DOTTED)
    return styled(
        figure,
        height=max(340, 120 + 22 * len(shifts)),
        barmode="overlay",
        xaxis={"title": "Shift in standard deviations"},
        yaxis=_rows([each.attribute for each in shifts]),
    )
