"""Charts of figures with their intervals."""

from collections.abc import Sequence
from typing import Any

lazy import plotly.graph_objects as go

from svmea_core.evaluation.intervals import Estimate
from svmea_core.views.theme import ACCENT, DOTTED, MUTED, brief, lines_axis, styled

LONGEST_LABEL = 40


def error_bars(figures: Sequence[Estimate], colour: str) -> dict[str, Any]:
    return {
        "array": [each.high - each.value for each in figures],
        "arrayminus": [each.value - each.low for each in figures],
        "color": colour,
        "thickness": 2,
        "width": 4,
    }


def forest(
    rows: Sequence[tuple[str, Estimate, bool]], title: str, spec: str, mark: float
) -> go.Figure:
    """A dot and an interval for each (name, figure, stressed), and a dotted line at `mark`."""
    figure = go.Figure()
    for stressed, colour in ((True, ACCENT), (False, MUTED)):
        places = [place for place, row in enumerate(rows) if row[2] == stressed]
        figures = [rows[place][1] for place in places]
        figure.add_scatter(
            x=[each.value for each in figures],
            y=places,
            error_x=error_bars(figures, colour),
            text=[format(each, spec) for each in figures],
            mode="markers",
            marker={"color": colour, "size": 12},
            hovertemplate="%{text}<extra></extra>",
        )
    figure.add_shape(type="line", x0=mark, x1=mark, y0=0, y1=1, yref="paper", line=DOTTED)
    return styled(
        figure,
        height=120 + 36 * len(rows),
        showlegend=False,
        xaxis={"title": title, "tickformat": ".0%" if "%" in spec else "", "zeroline": False},
        yaxis=lines_axis([brief(name, LONGEST_LABEL) for name, _, _ in rows]),
    )
