"""The front before it is validated: as it forms, and the search's full Pareto set."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.nested import FormingFront
from svmea_core.panels.pareto import Candidate, ParetoSet, SearchSnapshot
from svmea_core.study.steps.front import search_tariff
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, View
from svmea_core.views.panels.bill import order_labels
from svmea_core.views.panels.front import CLICKABLE, band, cost_axis, score_axis
from svmea_core.views.theme import ACCENT, MUTED, escape, styled, translucent
from svmea_core.views.words import list_tests


def forming_view(study: Study, snapshot: SearchSnapshot | FormingFront) -> View:
    if isinstance(snapshot, FormingFront):
        sentence = (
            f"Held-out scores after {snapshot.repeats} of {snapshot.planned} splits of the "
            "patients. The front firms up as the rest arrive."
        )
        yield Chart(partial(firming_chart, study, snapshot), sentence, "forming front")
        return
    sentence = (
        f"{len(snapshot.costs):,} panels tried so far. These scores are provisional and "
        "optimistic; held-out scores replace them when the search ends."
    )
    yield Chart(partial(forming_chart, snapshot, search_tariff(study)), sentence, "forming front")


def pareto_block(study: Study, points: ParetoSet) -> Chart:
    sentence = (
        f"No panel that the search scored beats these {len(points.panels)} in both cost and its "
        "own score. That score is optimistic; pick a point to have it tested on held-out patients."
    )
    chart = partial(forming_chart, points.snapshot, search_tariff(study), points.panels)
    return Chart(chart, sentence, "Pareto set")


def pareto_table(study: Study, points: ParetoSet) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Cost": study.tariff.show(study.tariff.cost(panel.names)),
            "The search's own score": f"{score:.1%}",
            "Tests": ", ".join(order_labels(study, panel.names)),
        }
        for panel, score in zip(points.panels, points.scores, strict=True)
    )


def firming_chart(study: Study, forming: FormingFront) -> go.Figure:
    costs, scores = [cost / 100 for cost in forming.costs], forming.scores
    line = go.Scatter(
        x=costs,
        y=[score.value for score in scores],
        mode="lines+markers",
        name="Panels",
        line={"color": ACCENT, "width": 1.5},
        hoverinfo="skip",
    )
    axes = {"xaxis": cost_axis(search_tariff(study), forming.costs), "yaxis": score_axis(study)}
    return styled(go.Figure([band(costs, scores), line]), height=420, **axes)


def forming_chart(
    snapshot: SearchSnapshot, tariff: Tariff, panels: Sequence[Candidate] = ()
) -> go.Figure:
    """With the `panels` of the front's points, each point's `customdata` is its position."""
    costs, scores, front = snapshot.costs / 100, snapshot.scores, snapshot.front
    figure = go.Figure()
    figure.add_scatter(
        x=costs,
        y=scores,
        mode="markers",
        name="Panels tried",
        marker={"color": translucent(MUTED, 0.4), "size": 5},
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=costs[front],
        y=scores[front],
        mode="lines+markers",
        name="Best for each cost",
        line={"color": ACCENT, "shape": "hv"},
        marker={"size": 9},
        unselected={"marker": {"opacity": 1}},
        customdata=[[index] for index in range(len(panels))],
        hovertext=["<br>".join(map(escape, list_tests(panel.names, 10))) for panel in panels],
        hoverinfo="text" if panels else "skip",
    )
    return styled(
        figure,
        height=420,
        **CLICKABLE,
        xaxis=cost_axis(tariff, snapshot.costs.tolist()),
        yaxis={"title": "The search's own score (not held out)", "tickformat": ".0%"},
    )
