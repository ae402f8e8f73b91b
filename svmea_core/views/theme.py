"""Colours and layout shared by every chart. They hold on light and dark backgrounds."""

import html
from itertools import cycle
from typing import Any

lazy import plotly.graph_objects as go

from svmea_core.data.cohort import Cohort

ACCENT = "#16939C"
MUTED = "#8A94A0"
PICKED = "#E69F00"
STAGES = "#B0559B"
DOTTED = {"color": MUTED, "dash": "dot", "width": 1.5}

# Okabe and Ito's colour-blind-safe palette, then colours from Paul Tol's for further classes.
_DISEASE = "#D55E00"
_OTHERS = ("#2B83C6", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#999933", "#AA4499", "#888888")


def class_colours(cohort: Cohort) -> tuple[str, ...]:
    """One colour per class, in the order of `cohort.classes`. The disease is always vermilion."""
    others = cycle(_OTHERS)
    return tuple(
        _DISEASE if label == cohort.positive else next(others)
        for label in range(len(cohort.classes))
    )


def translucent(colour: str, opacity: float) -> str:
    """A #RRGGBB colour as a see-through fill."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object) -> str:
    """A user's text, safe in titles, tick labels, legends and hover templates."""
    # Plotly reads tags, %{...} fields and $...$ formulas; it decodes numeric entities, not &quot;.
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def brief(text: str, width: int = 48) -> str:
    return escape(text if len(text) <= width else text[: width - 1] + "…")


def lines_axis(ticks: list[str], grid: bool = False) -> dict[str, object]:
    """An axis with one line per tick, from the top down."""
    places = {"tickvals": list(range(len(ticks))), "range": [len(ticks) - 0.4, -0.6]}
    return {"ticktext": ticks, "showgrid": grid, "zeroline": False, **places}


def styled(figure: go.Figure, height: int = 360, **layout: Any) -> go.Figure:
    """Give the figure the house layout, then `layout`. Text colours come from the page's theme."""
    figure.layout.template = {}  # the default is larger than most charts, and is sent with each
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": {"text": ""}},
        modebar={"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": ACCENT},
        hoverlabel={"namelength": -1},
    )
    figure.update_xaxes(automargin=True)
    figure.update_yaxes(automargin=True)
    return figure.update_layout(**layout)
