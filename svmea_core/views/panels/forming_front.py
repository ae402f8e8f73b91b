"""The front before it is validated: as it forms, and ranked again after a change of prices."""

from __future__ import annotations

from functools import partial

import pandas as pd

from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.nested import FormingFront
from svmea_core.panels.pareto import ParetoSet, SearchSnapshot
from svmea_core.study.steps.front import search_tariff
from svmea_core.study.study import Study
from svmea_core.views import go
from svmea_core.views.blocks import Chart, Table, View
from svmea_core.views.panels.front import band, cost_axis, score_axis
from svmea_core.views.theme import ACCENT, MUTED, styled, translucent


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


def repriced_view(study: Study, repriced: ParetoSet) -> View:
    yield Chart(
        partial(forming_chart, repriced.snapshot, search_tariff(study)),
        f"{len(repriced.panels)} panels lead at the new prices, by the search's own score.",
        "provisional front",
    )
    yield Table(provisional_table(study, repriced), "provisional front")


def provisional_table(study: Study, repriced: ParetoSet) -> pd.DataFrame:
    scores = repriced.snapshot.scores[repriced.snapshot.front]
    return pd.DataFrame(
        {
            "Cost": study.tariff.show(study.tariff.cost(names)),
            "The search's own score": f"{score:.1%}",
            "Tests": ", ".join(names),
        }
        for names, score in zip((each.names for each in repriced.panels), scores, strict=True)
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


def forming_chart(snapshot: SearchSnapshot, tariff: Tariff) -> go.Figure:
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
        name="Best for each cost so far",
        line={"color": ACCENT, "shape": "hv"},
        hoverinfo="skip",
    )
    return styled(
        figure,
        height=420,
        xaxis=cost_axis(tariff, snapshot.costs.tolist()),
        yaxis={"title": "The search's own score (not yet validated)", "tickformat": ".0%"},
    )
