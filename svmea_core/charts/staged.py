"""The front of protocols, to lay beside the front of fixed panels."""

import plotly.graph_objects as go

from svmea_core.charts.theme import ACCENT, escape, styled
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate
from svmea_core.memo import memoised
from svmea_core.panels.staged.nested import ProtocolOffer
from svmea_core.study.panels import offered_panels
from svmea_core.study.staged_wording import protocol_label, stage_lists
from svmea_core.study.steps.front import search_tariff
from svmea_core.study.steps.protocols import STAGED, picked_protocol
from svmea_core.study.study import Study

STAGES = "#B0559B"

CHART_SENTENCE = (
    "Each triangle is a protocol, at its mean cost per patient. Staging pays where a triangle "
    "lies to the left of the fixed panels that score as well."
)


@memoised
def protocol_traces(study: Study) -> list[go.Scatter]:
    """For the chart of the front. There are none before the protocols have been designed, or when
    that chart counts attributes and the protocols count money."""
    return _traces(study) if study.get(STAGED) and search_tariff(study) == study.tariff else []


def _traces(study: Study) -> list[go.Scatter]:
    """Protocols of one stage are left out: they are the panels."""
    offers = sorted((o for o in study[STAGED].offers if o.staged), key=lambda offer: offer.cost)
    picked = picked_protocol(study)
    if not offers:
        return []
    scores = [estimate(offer.held_out, study.settings.metric) for offer in offers]
    trace = go.Scatter(
        x=[offer.cost / 100 for offer in offers],
        y=[score.value for score in scores],
        mode="lines+markers",
        name="Staged protocols (mean cost)",
        line={"color": STAGES, "width": 1, "dash": "dot"},
        marker={
            "color": STAGES,
            "size": [19 if offer is picked else 10 for offer in offers],
            "symbol": ["star-triangle-up" if o.recommended else "triangle-up" for o in offers],
            "opacity": 1,
        },
        unselected={"marker": {"opacity": 1}},
        hovertext=[_hover(study, o, str(score)) for o, score in zip(offers, scores, strict=True)],
        hoverinfo="text",
    )
    return [trace]


def _hover(study: Study, offer: ProtocolOffer, score: str) -> str:
    lists = enumerate(stage_lists(offer.protocol, 4), 1)
    stages = "<br>".join(f"{number}. {escape(tests)}" for number, tests in lists)
    return f"<b>{escape(protocol_label(study, offer))}</b><br>{score}<br><br>{stages}"


@memoised
def protocol_chart(study: Study) -> go.Figure:
    """Both fronts on a linear axis, where a saving looks as large as it is."""
    metric, panels = study.settings.metric, sorted(offered_panels(study), key=lambda p: p.cost)
    scores = [estimate(panel.validated.held_out, metric) for panel in panels]
    fixed = go.Scatter(
        x=[panel.cost / 100 for panel in panels],
        y=[score.value for score in scores],
        mode="lines+markers",
        name="Fixed panels",
        line={"color": ACCENT, "width": 1.5},
        marker={
            "size": [18 if panel.recommended else 9 for panel in panels],
            "symbol": ["star" if panel.recommended else "circle" for panel in panels],
            "opacity": 1,
        },
        hovertext=[
            f"<b>{panel.name} · {escape(study.tariff.show(panel.cost))}</b><br>{score}"
            for panel, score in zip(panels, scores, strict=True)
        ],
        hoverinfo="text",
    )
    spent = "cost" if study.tariff.is_money else "number of tests"
    return styled(
        go.Figure([fixed, *_traces(study)]),
        showlegend=True,
        hovermode="closest",
        xaxis={"title": f"Mean {spent} per patient", "rangemode": "tozero"},
        yaxis={"title": f"{METRIC_NAMES[metric]}, held out", "tickformat": ".0%"},
    )
