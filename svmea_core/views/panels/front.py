"""What accuracy does each budget buy?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import METRIC_NAMES
from svmea_core.memo import memoised
from svmea_core.study.panels import Panel, all_tests, offered_panels, picked
from svmea_core.study.steps.front import search_tariff
from svmea_core.study.study import Study
from svmea_core.views import go
from svmea_core.views.blocks import Chart, Table, View
from svmea_core.views.panels.performance import method_note
from svmea_core.views.panels.protocols import drawn_protocols, protocol_traces
from svmea_core.views.theme import ACCENT, MUTED, PICKED, escape, styled, translucent
from svmea_core.views.words import list_tests

MOST_GRID_TESTS = 30


def front_block(study: Study, *more: str) -> Chart:
    """The chart of the front, with `more` sentences after its own."""
    stages = " Triangles test in stages; the large one is the picked protocol."
    sentence = "What each budget buys, on patients that the search never saw."
    sentence += stages * bool(drawn_protocols(study))
    return Chart(partial(front_chart, study), " ".join([sentence, *more]), "front")


def every_panel_view(study: Study) -> View:
    panels = offered_panels(study)
    yield Chart(partial(grid_chart, study), grid_sentence(panels), "tests of each panel")
    yield Table(front_table(study), "front")
    yield method_note(study, panels[0])


def saving_sentence(study: Study, panel: Panel) -> str:
    whole = all_tests(study).cost
    saved = whole - panel.cost
    if saved <= 0:
        return "The pick costs as much as all tests, so nothing is saved."
    return f"{panel.name} saves {study.tariff.show(saved)}, or {saved / whole:.0%}, per patient."


@memoised
def front_table(study: Study) -> pd.DataFrame:
    metric = study.settings.metric
    return pd.DataFrame(
        {
            "Panel": panel.name + " (recommended)" * panel.recommended,
            "Cost": study.tariff.show(panel.cost),
            f"{METRIC_NAMES[metric]}, held out": str(panel.score),
            "The search's own score": f"{panel.offer.search_score:.1%}" if panel.offer else "",
            "Tests": ", ".join(panel.names) if panel.offer else f"all {len(panel.names):,}",
        }
        for panel in (*offered_panels(study), all_tests(study))
    )


def cost_axis(tariff: Tariff, cents: Sequence[float]) -> dict[str, Any]:
    """Logarithmic where prices differ so much that the cheap panels would pile up."""
    unit = f", in {escape(tariff.currency)}" * bool(tariff.currency)
    title = f"Cost per patient{unit}" if tariff.is_money else "Number of tests"
    if min(cents) <= 0 or max(cents) < 25 * min(cents):
        return {"title": title, "rangemode": "tozero"}
    ticks = [step * 10.0**power for power in range(-2, 8) for step in (1, 2, 5)]
    return {
        "title": f"{title} (logarithmic scale)",
        "type": "log",
        "tickvals": ticks,
        "ticktext": [f"{tick:,.10g}" for tick in ticks],
    }


def score_axis(study: Study) -> dict[str, Any]:
    return {"title": f"{METRIC_NAMES[study.settings.metric]}, held out", "tickformat": ".0%"}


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
    """Every panel's `customdata` is its position among the panels followed by all tests."""
    panels, tariff = offered_panels(study), study.tariff
    shown, axis = [*panels, all_tests(study)], search_tariff(study)
    scores = [panel.score for panel in shown]
    cents = [panel.cost if axis.is_money else 100 * len(panel.names) for panel in shown]
    costs = [each / 100 for each in cents]

    def markers(positions: list[int], name: str, marker: dict[str, Any], **more: Any) -> go.Scatter:
        return go.Scatter(
            x=[costs[i] for i in positions],
            y=[scores[i].value for i in positions],
            customdata=[[i] for i in positions],
            hovertext=[_hover(shown[i], str(scores[i]), tariff) for i in positions],
            hoverinfo="text",
            name=name,
            marker=marker,
            unselected={"marker": {"opacity": 1}},
            **{"mode": "markers", **more},
        )

    whole = scores[-1]
    reach = {"array": [whole.high - whole.value], "arrayminus": [whole.value - whole.low]}
    recommended = [i for i, panel in enumerate(panels) if panel.recommended]
    traces = [
        band(costs[:-1], scores[:-1]),
        markers(
            list(range(len(panels))),
            "Panels",
            {"color": ACCENT, "size": 10},
            mode="lines+markers",
            line={"color": ACCENT, "width": 1.5},
        ),
        markers(
            [len(panels)],
            "All tests",
            {"color": MUTED, "size": 12, "symbol": "diamond"},
            error_y={**reach, "color": MUTED, "thickness": 1.5},
        ),
        markers(recommended, "Recommended", {"color": ACCENT, "size": 18, "symbol": "star"}),
        markers(
            [[panel.name for panel in shown].index(picked(study).name)],
            "Picked",
            {"color": PICKED, "size": 26, "symbol": "circle-open", "line": {"width": 3}},
        ),
    ]
    return styled(
        go.Figure([*traces, *protocol_traces(study, drawn_protocols(study))]),
        height=400,
        hovermode="closest",
        dragmode=False,
        xaxis=cost_axis(axis, cents),
        yaxis=score_axis(study),
    )


def _hover(panel: Panel, score: str, tariff: Tariff) -> str:
    tests = "<br>".join(escape(line) for line in list_tests(panel.names, 10))
    return f"<b>{panel.name}: {escape(tariff.show(panel.cost))}</b><br>{score}<br><br>{tests}"


def panels_per_test(panels: Sequence[Panel]) -> list[tuple[str, int]]:
    """How many panels each test is in, commonest first."""
    return Counter(name for panel in panels for name in panel.names).most_common()


@memoised
def grid_chart(study: Study) -> go.Figure:
    panels, tariff = offered_panels(study), study.tariff
    names = [name for name, _ in panels_per_test(panels)[:MOST_GRID_TESTS]]
    included = np.array([[name in panel.names for panel in panels] for name in names])
    shade = np.array([2 if panel.name == picked(study).name else 1 for panel in panels])
    heatmap = go.Heatmap(
        z=included * shade,
        x=[f"{panel.name} · {escape(tariff.show(panel.cost))}" for panel in panels],
        y=[escape(name) for name in names],
        text=np.where(included, "✓", ""),
        texttemplate="%{text}",
        textfont={"color": "white"},
        colorscale=[[0, translucent(MUTED, 0.12)], [0.5, ACCENT], [1, PICKED]],
        zmin=0,
        zmax=2,
        xgap=3,
        ygap=3,
        showscale=False,
        hovertemplate="%{x}<br>%{y} %{text}<extra></extra>",
    )
    return styled(
        go.Figure(heatmap),
        height=150 + 26 * len(names),
        xaxis={"type": "category", "side": "top", "tickangle": -45, "showgrid": False},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )


def grid_sentence(panels: Sequence[Panel]) -> str:
    counts = panels_per_test(panels)
    name, count = counts[0]
    sentence = f"No test is worth its price more often than “{name}”, which is in {count} of the "
    sentence += f"{len(panels)} panels."
    if len(counts) > MOST_GRID_TESTS:
        sentence += f" The grid shows the {MOST_GRID_TESTS} commonest of {len(counts)} tests."
    return sentence
