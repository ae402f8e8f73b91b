"""Charts of one patient: the pyramid, the patient among the prototypes, and Shapley values."""

import numpy as np
import plotly.graph_objects as go

from svmea_core.charts.prototypes import brief, line_places, lines_axis
from svmea_core.charts.theme import MUTED, class_colours, escape, styled
from svmea_core.explain.explanation import Explanation
from svmea_core.explain.shapley import Shapley
from svmea_core.explain.wording import contest_names, finding
from svmea_core.memo import memoised

MOST_SHOWN = 12


@memoised
def pyramid_chart(case: Explanation) -> go.Figure:
    """Each attribute's vote for the nearest prototype or its rival, the largest on top."""
    labels = case.explainer.prototypes.labels[list(case.contest)].tolist()
    votes = case.shares / (np.abs(case.shares).sum() or 1.0)
    return _tornado(case, votes, labels, contest_names(case), "Share of the votes", "+.0%")


@memoised
def shapley_chart(case: Explanation, shapley: Shapley) -> go.Figure:
    labels = [case.label, case.runner_up]
    names = case.classes[case.label], case.classes[case.runner_up]
    return _tornado(case, shapley.values, labels, names, "Change in the log odds", "+.2f")


@memoised
def resemblance_chart(case: Explanation) -> go.Figure:
    """The patient and the two contesting prototypes, on one line per attribute."""
    model, shown = case.explainer.prototypes, _largest(case.shares)
    colours, lines = class_colours(case.explainer.cohort), np.arange(len(shown))
    places = line_places(model, model.values, shown)
    figure = go.Figure()
    for side, (k, name) in enumerate(zip(case.contest, contest_names(case), strict=True)):
        values = [brief(case.attributes[j].show(model.values[k, j]), 22) for j in shown]
        figure.add_scatter(
            x=np.where(model.cares[k, shown], places[k], np.nan),
            y=lines + (0.2 * side - 0.1),
            mode="markers+text",
            text=values,
            textposition="bottom center" if side else "top center",
            textfont_size=11,
            marker={"color": colours[model.labels[k]], "symbol": "diamond", "size": 11},
            name=f"Prototype: {brief(name)}",
            hovertemplate="%{text}",
            cliponaxis=False,
        )
    findings = [escape(finding(case, j)) for j in shown]
    figure.add_scatter(
        x=line_places(model, case.values[None], shown)[0],
        y=lines,
        mode="markers",
        marker={"color": MUTED, "symbol": "circle-open", "size": 19, "line_width": 3},
        name="This patient",
        text=findings,
        hovertemplate="%{text}<extra></extra>",
    )
    return styled(
        figure,
        height=70 + 62 * len(shown),
        xaxis={"range": [-0.15, 1.15], "visible": False},
        yaxis=lines_axis([brief(finding(case, j)) for j in shown], grid=True),
    )


def _tornado(
    case: Explanation,
    parts: np.ndarray,
    labels: list[int],
    names: tuple[str, str],
    title: str,
    form: str,
) -> go.Figure:
    """Signed bars that add up to the whole: the smallest are gathered into one."""
    shown, colours = _largest(parts), class_colours(case.explainer.cohort)
    ticks, sizes = [brief(finding(case, j)) for j in shown], parts[shown]
    if rest := len(parts) - len(shown):
        ticks, sizes = (
            [*ticks, f"{rest:,} more, together"],
            np.append(sizes, parts.sum() - sizes.sum()),
        )
    figure = go.Figure()
    for label, name, side in zip(labels, names, (sizes >= 0, sizes < 0), strict=True):
        figure.add_bar(
            x=sizes[side],
            y=np.flatnonzero(side),
            orientation="h",
            width=0.7,
            marker_color=colours[label],
            name=f"For {brief(name)}",
            showlegend=True,
            texttemplate=f"%{{x:{form}}}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
    low, high = min(sizes.min(), 0), max(sizes.max(), 0)
    room = 0.16 * (high - low) or 1.0
    return styled(
        figure,
        height=120 + 32 * len(ticks),
        barmode="overlay",
        xaxis={"title": title, "tickformat": form.lstrip("+"), "range": [low - room, high + room]},
        yaxis=lines_axis(ticks),
    )


def _largest(parts: np.ndarray) -> list[int]:
    count = MOST_SHOWN + (len(parts) == MOST_SHOWN + 1)
    return np.argsort(-np.abs(parts), kind="stable")[:count].tolist()
