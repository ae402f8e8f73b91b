"""Which of a patient's values speak for the diagnosis, and which against it?"""

from functools import partial

import numpy as np
lazy import plotly.graph_objects as go

from svmea_core.data.names import counted
from svmea_core.explain.explanation import Explanation
from svmea_core.explain.reasons import REASONS, main_reasons
from svmea_core.memo import memoised
from svmea_core.views.blocks import Caution, Chart, Headline, Note, Notice, Private, Table, View
from svmea_core.views.explanation.patient import (
    cautions,
    finding,
    imputed_sentence,
    name_and_value,
    probability_table,
    risk_clause,
)
from svmea_core.views.explanation.prototypes import prototype_names
from svmea_core.views.explanation.pruning import line_places
from svmea_core.views.theme import MUTED, brief, class_colours, escape, lines_axis, styled

MOST_SHOWN = 8


def diagnosis_view(case: Explanation, recorded: Explanation | None = None) -> View:
    """The diagnosis, in one sentence and one picture. `recorded` is the patient before any edit."""
    yield Headline(f"The model says: {case.classes[case.label]}")
    yield from (Private(Caution(caution)) for caution in cautions(case))
    yield Private(Chart(partial(reasons_chart, case), diagnosis_sentence(case), "for and against"))
    if imputed := imputed_sentence(case):
        yield Notice(imputed)
    if recorded and not np.array_equal(case.values, recorded.values, equal_nan=True):
        before = f"“{recorded.classes[recorded.label]}”. {risk_clause(recorded)}."
        yield Note(f"With the recorded values it says {before}")


def pyramid_view(case: Explanation) -> View:
    if case.prototype_label != case.label:
        yield Caution(
            f"The prototypes and the SVM disagree on this patient: the SVM says "
            f"“{case.classes[case.label]}” and the nearest prototype "
            f"“{case.classes[case.prototype_label]}”. These votes do not explain the diagnosis."
        )
    yield Private(Chart(partial(pyramid_chart, case), pyramid_sentence(case), "pyramid"))
    draw = partial(resemblance_chart, case)
    yield Private(Chart(draw, resemblance_sentence(case), "among the prototypes"))


def figures_view(case: Explanation) -> View:
    """What lies behind the picture."""
    yield Table(probability_table(case), "probabilities")
    contest = f"the SVM's log odds of “{case.classes[case.label]}” against "
    contest += f"“{case.classes[case.runner_up]}”"
    if shapley := case.shapley:
        yield (
            f"The bars are Shapley values. Together they move {contest} from {shapley.base:.2f}, "
            f"their mean in the study, to {shapley.base + shapley.values.sum():.2f}."
        )
    else:
        yield (
            f"Each bar is what {contest} lose when the usual value takes the patient's place. "
            "Shapley values need the RBF or the linear kernel."
        )


def diagnosis_sentence(case: Explanation) -> str:
    """The risk, the `reasons` of a scored file, and the strongest value against."""
    clauses = [risk_clause(case)]
    for side, pushes, most in (("for", case.pushes, REASONS), ("against", -case.pushes, 1)):
        ranked, counting = main_reasons(case.values[None], pushes[None])
        named = ["{} ({})".format(*name_and_value(case, j)) for j in ranked[counting][:most]]
        if named:
            values = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
            subject = "the diagnosis" if len(clauses) == 1 else "it"
            clauses.append(f"{values} speak{'s' * (len(named) == 1)} {side} {subject}")
    return "; ".join(clauses) + "."


def contest_names(case: Explanation) -> tuple[str, str]:
    names = prototype_names(case.explainer.prototypes, case.classes)
    return names[case.contest[0]], names[case.contest[1]]


def pyramid_sentence(case: Explanation) -> str:
    winner, rival = contest_names(case)
    if winner == rival:
        return f"The only prototype is “{winner}”, since the SVM gives no other diagnosis."
    return f"The pyramid: how each value votes between “{winner}”, the nearest, and “{rival}”."


def resemblance_sentence(case: Explanation) -> str:
    winner, rival = contest_names(case)
    own, other = int((case.shares > 1e-12).sum()), int((case.shares < -1e-12).sum())
    return (
        f"The patient (the ring) lies nearer to “{winner}” on {counted(own, 'attribute')} and "
        f"nearer to “{rival}” on {other:,}. Each line runs from the study's lowest value to its "
        "highest, or along the categories."
    )


@memoised
def pyramid_chart(case: Explanation) -> go.Figure:
    """Each attribute's vote for the nearest prototype or its rival, the largest on top."""
    labels = case.explainer.prototypes.labels[list(case.contest)].tolist()
    votes = case.shares / (np.abs(case.shares).sum() or 1.0)
    return _tornado(case, votes, labels, contest_names(case), "Share of the votes", "+.0%")


@memoised
def reasons_chart(case: Explanation) -> go.Figure:
    labels = [case.label, case.runner_up]
    names = case.classes[case.label], case.classes[case.runner_up]
    return _tornado(case, case.pushes, labels, names, "Change in the log odds", "+.1f")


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
        yaxis=lines_axis([_tick(case, j) for j in shown], grid=True),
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
    ticks, sizes = [_tick(case, j) for j in shown], parts[shown]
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
        height=110 + 36 * len(ticks),
        barmode="overlay",
        xaxis={
            "title": title,
            "tickformat": "~%" if "%" in form else "",
            "range": [low - room, high + room],
        },
        yaxis=lines_axis(ticks),
    )


def _tick(case: Explanation, index: int) -> str:
    """A long name is cut short, never the value."""
    name, value = name_and_value(case, index)
    return f"{brief(name, 40)}:{'<br>' if len(name + value) > 34 else ' '}{brief(value, 40)}"


def _largest(parts: np.ndarray) -> list[int]:
    count = MOST_SHOWN + (len(parts) == MOST_SHOWN + 1)
    return np.argsort(-np.abs(parts), kind="stable")[:count].tolist()
