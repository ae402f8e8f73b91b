"""Which orders make up the bill?"""

from collections.abc import Sequence
from functools import partial

lazy import plotly.graph_objects as go

from svmea_core.data.tariff.prices import Tariff
from svmea_core.views.blocks import Chart, View
from svmea_core.views.theme import ACCENT, brief, escape, lines_axis, styled

MOST_BARS = 6


def dearest_view(tariff: Tariff, names: Sequence[str]) -> View:
    lines = sorted((line.cents, line.item) for line in tariff.bill(names) if line.cents)
    if dearest := lines[: -MOST_BARS - 1 : -1]:
        cents, item = dearest[0]
        sentence = f"“{item}” is {cents / tariff.cost(names):.0%} of the bill."
        yield Chart(partial(_bars, tariff, dearest), sentence, "dearest orders")


def _bars(tariff: Tariff, lines: list[tuple[int, str]]) -> go.Figure:
    bars = go.Bar(
        x=[cents for cents, _ in lines],
        orientation="h",
        marker_color=ACCENT,
        text=[escape(tariff.show(cents)) for cents, _ in lines],
        textposition="outside",
        hoverinfo="skip",
    )
    return styled(
        go.Figure(bars),
        height=30 + 30 * len(lines),
        xaxis={"visible": False, "range": [0, 1.2 * lines[0][0]]},
        yaxis=lines_axis([brief(item) for _, item in lines]),
        margin={"t": 10},
    )
