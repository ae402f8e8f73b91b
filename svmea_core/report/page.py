"""Put the sections together as one HTML page that needs no network."""

from datetime import date
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from svmea_core.report import findings, methods
from svmea_core.report.blocks import Chart
from svmea_core.study.steps.plans import REPORT_STEPS
from svmea_core.study.study import Study

MARK = '<meta name="generator" content="svmea report">'
WIDTH = 700  # pixels: the text of an A4 or Letter page, so that printing redraws nothing
SECTIONS = {
    "For the committee": findings.for_the_committee,
    "Cohort": findings.cohort,
    "Exclusions": findings.exclusions,
    "Performance": findings.results,
    "Calibration": findings.calibration,
    "The tests": findings.tests,
    "Prototypes": findings.explanation,
    "Subgroups": findings.subgroups,
    "External validation": findings.external,
    "Testing in stages": findings.protocol,
    "Methods": methods.methods,
    "Reproducing it": methods.provenance,
    "Limits": methods.limits,
    "TRIPOD+AI": methods.tripod,
}


def report_html(study: Study) -> str:
    """The report. Any step that has no current result is run first."""
    study = study.run(*REPORT_STEPS)
    template = files("svmea_core.report").joinpath("template.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        .from_string(template, globals={"kind": lambda block: type(block).__name__, "draw": _draw})
        .render(
            mark=Markup(MARK),
            name=study.data.table.name,
            made=date.today().isoformat(),
            sections={title: list(write(study)) for title, write in SECTIONS.items()},
            plotly=Markup(get_plotlyjs()),
            width=WIDTH,
        )
    )


def _draw(chart: Chart) -> Markup:
    figure = go.Figure(chart.figure).update_layout(
        template="plotly_white",
        font={"size": 11, "color": "#1b2430"},
        width=WIDTH // 2 - 10 if chart.half else WIDTH,
        height=chart.height or chart.figure.layout.height,
    )
    config: dict[str, Any] = {
        "displayModeBar": False,
        "showSendToCloud": False,
        "responsive": False,
    }
    return Markup(figure.to_html(config=config, include_plotlyjs=False, full_html=False))
