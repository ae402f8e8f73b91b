"""Which of a patient's values speak for the diagnosis, and which against it?"""

from __future__ import annotations

from functools import partial

import numpy as np

from svmea_core.data.names import counted
from svmea_core.explain.explanation import Explanation
from svmea_core.explain.shapley import Shapley
from svmea_core.memo import memoised
from svmea_core.views import go
from svmea_core.views.blocks import Chart, Notice, Private, View
from svmea_core.views.explanation.patient import finding
from svmea_core.views.explanation.prototypes import prototype_names
from svmea_core.views.explanation.pruning import line_places
from svmea_core.views.theme import MUTED, brief, class_colours, escape, lines_axis, styled

MOST_SHOWN = 12


def votes_view(case: Explanation) -> View:
    yield Private(Chart(partial(pyramid_chart, case), pyramid_sentence(case), "for and against"))


def resemblance_view(case: Explanation) -> View:
    draw = partial(resemblance_chart, case)
    yield Private(Chart(draw, resemblance_sentence(case), "among the prototypes"))


def shapley_view(case: Explanation) -> View:
    if case.shapley is None:
        yield Notice("Exact Shapley values need the RBF or the linear kernel.")
        return
    draw = partial(shapley_chart, case, case.shapley)
    yield Private(Chart(draw, shapley_sentence(case, case.shapley), "Shapley values"))


def contest_names(case: Explanation) -> tuple[str, str]:
    names = prototype_names(case.explainer.prototypes, case.classes)
    return names[case.contest[0]], names[case.contest[1]]


def pyramid_sentence(case: Explanation) -> str:
    winner, rival = contest_names(case)
    if winner == rival:
        return f"The only prototype is “{winner}”, since the SVM gives no other diagnosis."
    return f"This patient is nearer to the prototype “{winner}” than to “{rival}”. " + _strongest(
        case, case.shares, "vote"
    )


def resemblance_sentence(case: Explanation) -> str:
    winner, rival = contest_names(case)
    own, other = int((case.shares > 1e-12).sum()), int((case.shares < -1e-12).sum())
    return (
        f"The patient (the ring) lies nearer to “{winner}” on {counted(own, 'attribute')} and "
        f"nearer to “{rival}” on {other:,}. Each line runs from the study's lowest value to its "
        "highest, or along the categories."
    )


def shapley_sentence(case: Explanation, shapley: Shapley) -> str:
    own, rival = case.classes[case.label], case.classes[case.runner_up]
    return (
        f"{_strongest(case, shapley.values, 'push')} Together the bars move the SVM's log odds of "
        f"“{own}” against “{rival}” from {shapley.base:.2f}, their mean "
        f"in the study, to this patient's {shapley.base + shapley.values.sum():.2f}."
    )


def _strongest(case: Explanation, parts: np.ndarray, noun: str) -> str:
    sides = [("for", parts.argmax(), parts.max()), ("against", parts.argmin(), -parts.min())]
    return " ".join(
        f"The strongest {noun} {side} is “{finding(case, int(index))}”."
        if size > 1e-12
        else f"There is no {noun} {side}."
        for side, index, size in sides
    )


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
