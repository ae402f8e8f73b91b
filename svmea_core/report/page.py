"""Render the sections' blocks as one HTML page that needs no network."""

from datetime import date
from importlib.resources import files

import plotly.graph_objects as go
from jinja2 import Environment
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from svmea_core.report.sections import SECTIONS
from svmea_core.study.steps.plans import REPORT_STEPS
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart

MARK = '<meta name="generator" content="svmea report">'
WIDTH = 700  # pixels: the text of an A4 or Letter page, so that printing redraws nothing
GAP = 20  # between the cells of a row
MOST_TABLE_ROWS = 80


def report_html(study: Study) -> str:
    """Write a study's report. Any step that has no current result is run first.

    Parameters
    ----------
    study : Study

    Returns
    -------
    str
        One HTML page, which works offline and holds no patient rows.
    """
    study = study.run(*REPORT_STEPS)
    template = files("svmea_core.report").joinpath("template.html").read_text(encoding="utf-8")
    helpers = {
        "kind": lambda block: type(block).__name__,
        "draw": _draw,
        "gap": GAP,
        "most_rows": MOST_TABLE_ROWS,
    }
    return (
        Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        .from_string(template, globals=helpers)
        .render(
            mark=Markup(MARK),
            name=study.data.table.name,
            made=date.today().isoformat(),
            sections={title: list(view(study)) for title, view in SECTIONS.items()},
            plotly=Markup(get_plotlyjs()),
            width=WIDTH,
        )
    )


def _draw(chart: Chart, width: int) -> Markup:
    figure = go.Figure(chart.draw()).update_layout(
        template="plotly_white", font={"size": 11, "color": "#1b2430"}, width=width
    )
    config = {"displayModeBar": False, "showSendToCloud": False, "responsive": False}
    return Markup(figure.to_html(config=config, include_plotlyjs=False, full_html=False))
