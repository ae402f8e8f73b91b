"""Can the probabilities of one class be trusted, and is acting on them worth it?

Every point of these charts stands for many patients.
"""

from dataclasses import replace
from functools import partial

import numpy as np
lazy import plotly.graph_objects as go

from svmea_core.evaluation.curves import RISK_THRESHOLDS, net_benefit, precision_recall
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import class_auc, estimate
from svmea_core.evaluation.probabilities import calibration
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import picked_verdict
from svmea_core.study.panels import picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Folded, Note, View, side_by_side
from svmea_core.views.intervals import error_bars
from svmea_core.views.panels.performance import roc_axes, roc_line
from svmea_core.views.theme import ACCENT, DOTTED, MUTED, escape, styled

_SHARES = {"range": [-0.02, 1.02], "tickformat": ".0%"}
_HEIGHT = 340


def probabilities_view(study: Study, label: int | None = None) -> View:
    """The class `label`, by default the disease, against the rest."""
    label = study.cohort.positive if label is None else label
    record, named, rule = _records(study, label)

    def curves() -> View:
        yield side_by_side(
            Chart(partial(ranking_chart, record, named, rule), roc_sentence(named[0][1]), "ROC"),
            Chart(
                partial(precision_chart, record, named), ranking_sentence(named[0][1]), "precision"
            ),
        )

    every = (*named, *([rule] if rule else []))
    yield side_by_side(
        calibration_block(record),
        Chart(
            partial(decision_chart, record, every), decision_sentence(named[0][1]), "decision curve"
        ),
    )
    yield Folded("ROC and precision curves", curves, "curves")
    note = f"These charts hold at the table's own prevalence, {record.ill.mean():.1%}."
    if (drawn := named[0][1]).n_rows < record.n_rows:
        note += f" The curves are those of the {drawn.n_rows:,} rows compared with today's."
    yield Note(note)


Named = tuple[str, HeldOut]


@memoised
def _records(study: Study, label: int) -> tuple[HeldOut, tuple[Named, ...], Named | None]:
    """The picked panel's record; the curves to draw, its own first; and today's rule."""
    panel, verdict = picked(study), picked_verdict(study)
    record = panel.validated.held_out.about(label)
    if not (verdict and verdict.test.measured):
        return record, ((panel.name, record),), None
    today, ours = verdict.today, (panel.name, record.take(verdict.compared.rows))
    if today.rule is None:
        return record, (ours, (today.name, today.held_out.about(label))), None
    # The rule acts on the same patients whatever the risk, so its calls are its probabilities.
    calls = replace(today.held_out, probabilities=np.eye(2)[today.held_out.predictions])
    return record, (ours,), (today.name, calls) if label == study.cohort.positive else None


def calibration_block(record: HeldOut, name: str = "calibration") -> Chart:
    return Chart(partial(calibration_chart, record), calibration_sentence(record), name)


def calibration_sentence(record: HeldOut) -> str:
    fit, faults = calibration(record), []
    if np.isnan(fit.intercept.value):
        return "Judging the probabilities needs patients with the diagnosis and without it."
    if fit.intercept.low > 0 or fit.intercept.high < 0:
        faults.append(f"too {'low' if fit.intercept.low > 0 else 'high'} on the whole")
    if fit.slope.low > 1 or fit.slope.high < 1:
        faults.append("too cautious" if fit.slope.low > 1 else "too extreme")
    finding = "show no clear bias" if not faults else f"are {' and '.join(faults)}"
    slope = (
        "No slope can be fitted"
        if np.isnan(fit.slope.value)
        else f"Slope {fit.slope:z.2f}, ideally 1"
    )
    return (
        f"The probabilities {finding}. {slope}; intercept {fit.intercept:z.2f}, ideally 0; Brier "
        f"score {fit.brier:.3f}, against {fit.brier_of_guessing:.3f} with no tests."
    )


def decision_sentence(record: HeldOut) -> str:
    model, everyone = net_benefit(record)
    better = np.concatenate([[False], model > np.maximum(everyone, 0) + 1e-9, [False]])
    runs = np.flatnonzero(np.diff(better)).reshape(-1, 2)
    if not len(runs):
        return "At no threshold does acting on the model beat treating everyone or no one."
    start, end = runs[np.diff(runs).argmax()]
    return (
        "Acting on the model beats treating everyone or no one if you would act at a risk "
        f"between {RISK_THRESHOLDS[start]:.0%} and {RISK_THRESHOLDS[end - 1]:.0%}."
    )


def ranking_sentence(record: HeldOut) -> str:
    return (
        f"Averaged over all thresholds, {precision_recall(record)[2]:.0%} of positive results are "
        f"right (the average precision), against {record.ill.mean():.0%} for guessing."
    )


def roc_sentence(record: HeldOut) -> str:
    return (
        "A patient with this diagnosis gets a higher probability than one without "
        f"{class_auc(record)} of the time (the AUC)."
    )


@memoised
def calibration_chart(record: HeldOut) -> go.Figure:
    bins = calibration(record).bins
    dots = go.Scatter(
        x=[each.predicted for each in bins],
        y=[each.observed.value for each in bins],
        error_y=error_bars([each.observed for each in bins], ACCENT),
        text=[f"{each.rows:,}" for each in bins],
        mode="markers",
        marker={"color": ACCENT, "size": 9},
        hovertemplate="%{text} rows: %{x:.0%} predicted, %{y:.0%} observed<extra></extra>",
    )
    return styled(
        go.Figure(dots).add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=DOTTED),
        _HEIGHT,
        xaxis={"title": "Predicted probability", **_SHARES},
        yaxis={"title": "Share who had the diagnosis", **_SHARES},
    )


def _reference_style(place: int) -> dict[str, str | float]:
    return {"color": MUTED if place else ACCENT, "width": 1.5 if place else 2.5}


@memoised
def ranking_chart(record: HeldOut, named: tuple[Named, ...], rule: Named | None) -> go.Figure:
    """ROC curves. `named` holds the record with its name, then any that it is set beside."""
    lines = [roc_line(each, record.positive, name, ACCENT) for name, each in named]
    for place, line in enumerate(lines):
        line.update(line=_reference_style(place))
    figure = go.Figure(lines)
    if rule:
        name, calls = rule
        figure.add_scatter(
            x=[1 - estimate(calls, "specificity").value],
            y=[estimate(calls, "sensitivity").value],
            name=name,
            mode="markers",
            marker={"color": MUTED, "size": 12, "symbol": "square"},
            hovertemplate="%{y:.0%} found, %{x:.0%} false alarms",
        )
    return roc_axes(figure)


@memoised
def precision_chart(record: HeldOut, named: tuple[Named, ...]) -> go.Figure:
    figure, share = go.Figure(), named[0][1].ill.mean()
    for place, (name, each) in enumerate(named):
        recall, precision, _ = precision_recall(each)
        figure.add_scatter(
            x=recall,
            y=precision,
            name=escape(name),
            mode="lines",
            line=_reference_style(place),
            hovertemplate="%{x:.0%} found, %{y:.0%} of positive results right",
        )
    return styled(
        figure.add_shape(type="line", x0=0, y0=share, x1=1, y1=share, line=DOTTED),
        _HEIGHT,
        xaxis={"title": "Cases found (recall)", **_SHARES},
        yaxis={"title": "Positive results that are right (precision)", **_SHARES},
    )


@memoised
def decision_chart(record: HeldOut, named: tuple[Named, ...]) -> go.Figure:
    curves = [
        (name, net_benefit(each)[0], _reference_style(place))
        for place, (name, each) in enumerate(named)
    ]
    curves.append(("Treat everyone", net_benefit(named[0][1])[1], {"color": MUTED, "dash": "dash"}))
    curves.append(("Treat no one", 0 * RISK_THRESHOLDS, {"color": MUTED, "dash": "dot"}))
    hover, most = "%{y:.1f} per 100 at %{x:.0%}", 100 * named[0][1].ill.mean()
    lines = [
        go.Scatter(x=RISK_THRESHOLDS, y=100 * y, name=escape(name), line=line, hovertemplate=hover)
        for name, y, line in curves
    ]
    return styled(
        go.Figure(lines),
        _HEIGHT,
        xaxis={"title": "The risk at which you would act", **_SHARES},
        yaxis={"title": "Net cases found per 100 patients", "range": [-0.15 * most, 1.1 * most]},
    )
