"""What accuracy does each budget buy?"""

import math
from collections.abc import Sequence
from functools import partial
from statistics import median
from typing import Any

lazy import plotly.graph_objects as go

from svmea_core.data.tariff.prices import Tariff
from svmea_core.errors import InputError
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import estimate
from svmea_core.memo import memoised
from svmea_core.study.evidence.today import todays_practice
from svmea_core.study.panels import (
    NEARLY,
    Panel,
    all_tests,
    nearly_as_good,
    offered_panels,
    picked,
    recommended_panel,
)
from svmea_core.study.steps.front import search_tariff
from svmea_core.study.steps.today import TODAY, today_needs_svm, todays_rule
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart
from svmea_core.views.panels.bill import order_labels
from svmea_core.views.panels.protocols import drawn_protocols, protocol_traces
from svmea_core.views.theme import ACCENT, MUTED, PICKED, escape, styled, translucent
from svmea_core.views.words import in_points, list_tests, metric_title

# A click picks the point that is being hovered over, so that reaches further than the marker.
CLICKABLE: dict[str, Any] = {"hovermode": "closest", "hoverdistance": 60, "dragmode": False}


def front_block(study: Study, *more: str) -> Chart:
    """The chart of the front, with `more` sentences after its own."""
    sentence = "What each budget buys, on patients that the search never saw."
    return Chart(partial(front_chart, study), " ".join([sentence, *more]), "front")


def trade_sentence(study: Study) -> str:
    """The recommendation, and beside it the cheapest panel that is nearly as good."""
    advised, cheaper, show = recommended_panel(study), nearly_as_good(study), study.tariff.show
    said = f"{advised.name} {'are' if advised.whole else 'is'} recommended"
    if cheaper is None:
        return f"{said}; nothing cheaper comes within {in_points(NEARLY)}."
    return (
        f"{said}; {cheaper.name} is nearly as good, at {cheaper.score.value:.1%} for "
        f"{show(cheaper.cost)}."
    )


def listed_panels(study: Study) -> list[Panel]:
    """The tiers, all tests if they are not the dearest tier, and the user's own panel."""
    panels = list(offered_panels(study))
    panels += [] if panels[-1].whole else [all_tests(study)]
    return panels + [picked(study)] * (picked(study) not in panels)


def remark(study: Study, panel: Panel) -> str:
    if panel.recommended:
        return "recommended"
    return "nearly as good" if panel is nearly_as_good(study) else ""


def cost_axis(tariff: Tariff, cents: Sequence[float]) -> dict[str, Any]:
    """Logarithmic where most of the points would otherwise pile up at the cheap end."""
    unit = f", in {escape(tariff.currency)}" * bool(tariff.currency)
    title = f"Cost per patient{unit}" if tariff.is_money else "Number of tests"
    if min(cents) <= 0 or max(cents) < 8 * median(cents):
        return {"title": title, "rangemode": "tozero"}
    ticks = [step * 10.0**power for power in range(-2, 8) for step in (1, 2, 5)]
    return {
        "title": f"{title} (logarithmic scale)",
        "type": "log",
        "tickvals": ticks,
        "ticktext": [f"{tick:,.10g}" for tick in ticks],
    }


def score_axis(study: Study) -> dict[str, Any]:
    return {"title": f"{metric_title(study, study.settings.metric)}, held out", "tickformat": ".0%"}


def band(costs: Sequence[float], scores: Sequence[Estimate]) -> go.Scatter:
    return go.Scatter(
        x=[*costs, *reversed(costs)],
        y=[score.high for score in scores] + [score.low for score in reversed(scores)],
        mode="lines",
        fill="toself",
        fillcolor=translucent(ACCENT, 0.13),
        line={"width": int(len(costs) == 1), "color": ACCENT},
        name="95% interval",
        hoverinfo="skip",
    )


@memoised
def front_chart(study: Study) -> go.Figure:
    """The `customdata` of a panel's or a protocol's point is its name."""
    axis, listed = search_tariff(study), listed_panels(study)

    def place(panel: Panel) -> float:
        return panel.cost / 100 if axis.is_money else len(panel.names)

    def markers(
        panels: Sequence[Panel], name: str, marker: dict[str, Any], **more: Any
    ) -> go.Scatter:
        return go.Scatter(
            x=list(map(place, panels)),
            y=[panel.score.value for panel in panels],
            customdata=[[panel.name] for panel in panels],
            hovertext=[_hover(study, panel) for panel in panels],
            hoverinfo="text",
            name=name,
            marker={"opacity": 1, **marker},
            unselected={"marker": {"opacity": 1}},
            **{"mode": "markers", **more},
        )

    tiers = sorted(offered_panels(study), key=place)
    line = {"mode": "lines+markers", "line": {"color": ACCENT, "width": 1.5}}
    traces = [
        band(list(map(place, tiers)), [panel.score for panel in tiers]),
        markers(tiers, "Panels", {"color": ACCENT, "size": 10}, **line),
    ]
    for panel in listed:
        if panel.whole or panel.offer is None:
            shape = {"color": MUTED if panel.whole else PICKED, "size": 12, "symbol": "diamond"}
            bars = None if panel.offer else _error_bar(panel.score)
            traces.append(markers([panel], panel.name, shape, error_y=bars))
    ring = {"color": PICKED, "size": 26, "symbol": "circle-open", "line": {"width": 3}}
    star = {"color": ACCENT, "size": 18, "symbol": "star"}
    traces += [
        markers([recommended_panel(study)], "Recommended", star),
        markers([picked(study)], "Picked", ring),
        *protocol_traces(study, drawn_protocols(study)),
        *_todays_point(study),
    ]
    cents = [100 * cost for cost in {cost for trace in traces for cost in trace.x}]
    # With axes that can be dragged, a click during which the mouse moves a little pans instead.
    across, up = (
        {**each, "fixedrange": True} for each in (cost_axis(axis, cents), score_axis(study))
    )
    return styled(go.Figure(traces), height=400, xaxis=across, yaxis=up, **CLICKABLE)


def _error_bar(score: Estimate) -> dict[str, Any]:
    reach = {"array": [score.high - score.value], "arrayminus": [score.value - score.low]}
    return {**reach, "color": MUTED, "thickness": 1.5}


def _todays_point(study: Study) -> list[go.Scatter]:
    """Today's practice, unless it is all tests or has no score that compares with the panels'."""
    try:
        if not (todays_rule(study) or (today_needs_svm(study) and study.get(TODAY))):
            return []
        today = todays_practice(study)
    except InputError:  # the Decision page says what is wrong with it
        return []
    score = estimate(today.held_out, study.settings.metric)
    if math.isnan(score.value) or today.held_out.n_classes != len(study.cohort.classes):
        return []
    point = go.Scatter(
        x=[today.cost / 100 if search_tariff(study).is_money else len(today.tests)],
        y=[score.value],
        mode="markers",
        name=today.name,
        marker={"color": MUTED, "size": 12, "symbol": "square"},
        unselected={"marker": {"opacity": 1}},
        error_y=_error_bar(score),
        hovertext=[f"<b>{today.name}: {escape(study.tariff.show(today.cost))}</b><br>{score}"],
        hoverinfo="text",
    )
    return [point]


def _hover(study: Study, panel: Panel) -> str:
    orders = "<br>".join(map(escape, list_tests(order_labels(study, panel.names), 10)))
    title = f"{panel.name}: {escape(study.tariff.show(panel.cost))}"
    return f"<b>{title}</b><br>{panel.score}<br><br>{orders}"
