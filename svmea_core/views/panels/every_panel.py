"""Which orders does each panel hold, and how firmly did the folds choose them?"""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.memo import memoised
from svmea_core.study.panels import Panel, offered_panels, picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Table, View
from svmea_core.views.panels.bill import fold_shares, order_labels
from svmea_core.views.panels.front import listed_panels, remark
from svmea_core.views.theme import ACCENT, MUTED, brief, escape, styled, translucent
from svmea_core.views.words import list_tests, metric_title

MOST_GRID_ORDERS = 30
MOST_LISTED = 20
PICKED_CELL = "#B87800"  # the picked panel's colour, dark enough for white figures


def every_panel_view(study: Study) -> View:
    sentence = "Each panel's orders, with the share of the folds that chose each at that price."
    if len(orders := _orders(study)) > MOST_GRID_ORDERS:
        sentence += f" These are the {MOST_GRID_ORDERS} commonest of {len(orders)}."
    if orders:
        yield Chart(partial(grid_chart, study), sentence, "tests of each panel")
    yield Table(front_table(study), "front")


@memoised
def front_table(study: Study) -> pd.DataFrame:
    def orders(panel: Panel) -> str:
        named = ", ".join(list_tests(order_labels(study, panel.names), MOST_LISTED))
        size = study.tariff.size(panel.names)
        return size if panel.whole else f"{size}: " * study.tariff.has_bundles + named

    return pd.DataFrame(
        {
            "Panel": panel.name + f" ({remark(study, panel)})" * bool(remark(study, panel)),
            "Cost": study.tariff.show(panel.cost),
            f"{metric_title(study, panel.metric)}, held out": str(panel.score),
            "Tests": orders(panel),
        }
        for panel in listed_panels(study)
    )


@memoised
def _shares(study: Study) -> dict[Panel, dict[str, float]]:
    return {panel: fold_shares(study, panel) for panel in offered_panels(study) if not panel.whole}


def _orders(study: Study) -> list[str]:
    """Those that are in most panels come first."""
    counts = Counter(order for shares in _shares(study).values() for order in shares)
    return [order for order, _ in counts.most_common()]


@memoised
def grid_chart(study: Study) -> go.Figure:
    shares, orders = _shares(study), _orders(study)[:MOST_GRID_ORDERS]
    texts = [[f"{s[order]:.0%}" if order in s else "" for s in shares.values()] for order in orders]
    shade = [2 if panel is picked(study) else 1 for panel in shares]
    heatmap = go.Heatmap(
        z=(np.array(texts) != "") * shade,
        x=[f"{panel.name}<br>{escape(study.tariff.show(panel.cost))}" for panel in shares],
        text=texts,
        texttemplate="%{text}",
        textfont={"color": "white", "size": 12},
        colorscale=[[0, translucent(MUTED, 0.12)], [0.5, ACCENT], [1, PICKED_CELL]],
        zmin=0,
        zmax=2,
        xgap=3,
        ygap=3,
        showscale=False,
        hoverinfo="skip",
    )
    ticks = {"tickvals": list(range(len(orders))), "ticktext": list(map(brief, orders))}
    return styled(
        go.Figure(heatmap),
        height=80 + 26 * len(orders),
        xaxis={"type": "category", "side": "top", "showgrid": False},
        yaxis={"autorange": "reversed", "showgrid": False, "zeroline": False, **ticks},
    )
