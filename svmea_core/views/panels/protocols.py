"""Does testing in stages pay, and what does the picked protocol give?"""

from functools import partial

import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.data.names import counted
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate
from svmea_core.evaluation.paired import difference
from svmea_core.memo import memoised
from svmea_core.panels.staged.choice import LEAST_SAVING
from svmea_core.panels.staged.nested import ProtocolOffer
from svmea_core.panels.staged.protocol import Protocol
from svmea_core.study.panels import offered_panels, recommended_panel
from svmea_core.study.steps.front import search_tariff
from svmea_core.study.steps.protocols import STAGED, current_protocol, picked_protocol
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Folded, Html, Note, Notice, Table, View
from svmea_core.views.evidence.verdict import verdict_view
from svmea_core.views.panels.protocol_card import (
    flow_html,
    flow_sentence,
    protocol_headline,
    protocol_note,
)
from svmea_core.views.theme import ACCENT, STAGES, escape, styled
from svmea_core.views.words import list_tests, metric_name, points

NOTICEABLE = 0.01  # a loss of score that is worth a mention


def gain_view(study: Study) -> View:
    yield Notice(gain_sentence(study))


def staging_view(study: Study) -> View:
    """What staging gains, and the verdict on the picked protocol."""
    yield from gain_view(study)
    yield from verdict_view(study, current_protocol(study))


def protocol_view(study: Study) -> View:
    offer = current_protocol(study)
    yield f"{protocol_headline(study, offer)} {flow_sentence(offer)}"
    yield Html(flow_html(study, offer))
    yield Folded(
        "Every protocol, and how they were measured", partial(_every_protocol, study), "protocols"
    )


def _every_protocol(study: Study) -> View:
    sentence = (
        "Each triangle is a protocol, at its mean cost per patient. Staging pays where a triangle "
        "lies to the left of the fixed panels that score as well."
    )
    yield Chart(partial(protocol_chart, study), sentence, "protocols")
    yield Table(protocols_table(study), "protocols")
    yield Note(protocol_note(study, current_protocol(study)))


def protocol_label(study: Study, offer: ProtocolOffer) -> str:
    stages = counted(len(offer.protocol.stages), "stage")
    mean = " on average" * offer.staged
    mark = " · recommended" * offer.recommended
    return f"{offer.name} · {study.tariff.show(offer.cost)}{mean} · {stages}{mark}"


@memoised
def gain_sentence(study: Study) -> str:
    """Whether staging is worth it: the recommended protocol against the fixed panels, held out."""
    offer, panel, show = study[STAGED].recommended, recommended_panel(study), study.tariff.show
    obstacle = _obstacle(study)
    verdict = f"Staging gains nothing here: {obstacle}."
    if not offer.staged:
        return verdict
    gap = difference(offer.held_out, panel.validated.held_out, panel.metric)
    if not obstacle:
        but = ", but it scored lower than the fixed panel" if gap.value < -NOTICEABLE else ""
        verdict = f"Staging saves {1 - offer.cost / panel.cost:.0%} here{but}."
    return (
        f"{verdict} The recommended protocol reaches {_score(study):.1%} {metric_name(study)} for "
        f"{show(offer.cost)} on average; the recommended panel, {panel.score.value:.1%} for "
        f"{show(panel.cost)}. The difference in points is {points(gap)}."
    )


def staging_hint(study: Study) -> View:
    """One line for the decision, if staging pays."""
    if study.get(STAGED) and not _obstacle(study):
        yield Notice(
            f"Testing in stages reaches {_score(study):.1%} for "
            f"{study.tariff.show(study[STAGED].recommended.cost)} a patient on average. "
            "The protocol is on the Panels page."
        )


def _score(study: Study) -> float:
    return estimate(study[STAGED].recommended.held_out, study.settings.metric).value


def _obstacle(study: Study) -> str | None:
    """Why the recommended protocol gains nothing, if that is so."""
    offer = study[STAGED].recommended
    if not offer.staged:
        return (
            "no protocol is about as accurate as the recommended panel and at least "
            f"{LEAST_SAVING:.0%} cheaper"
        )
    if offer.cost > (1 - LEAST_SAVING) * recommended_panel(study).cost:
        return f"it is not {LEAST_SAVING:.0%} cheaper"
    # The rival is the one that the same money buys, not the luckiest of the cheaper panels.
    for rival in [each for each in offered_panels(study) if each.cost <= offer.cost][-1:]:
        if (score := rival.score.value) >= _score(study):
            price = study.tariff.show(rival.cost)
            return f"{rival.name} reaches {score:.1%} for {price} with no stages at all"
    return None


def protocols_table(study: Study) -> pd.DataFrame:
    metric, show = study.settings.metric, study.tariff.show
    return pd.DataFrame(
        {
            "Protocol": offer.name + " (recommended)" * offer.recommended,
            "Mean cost": show(offer.cost),
            "Worst case": show(offer.protocol.worst_cost),
            f"{METRIC_NAMES[metric]}, held out": str(estimate(offer.held_out, metric)),
            "Stages": " → ".join(stage_lists(offer.protocol, 8)),
        }
        for offer in study[STAGED].offers
    )


def stage_lists(protocol: Protocol, most: int) -> list[str]:
    """Each stage's new tests on one line."""
    count = len(protocol.stages)
    return [", ".join(list_tests(protocol.added_names(index), most)) for index in range(count)]


def drawn_protocols(study: Study) -> list[ProtocolOffer]:
    """Those for the chart of the front: none where it counts attributes and they count money."""
    return _staged(study) if study.get(STAGED) and search_tariff(study) == study.tariff else []


def _staged(study: Study) -> list[ProtocolOffer]:
    """Protocols of one stage are left out: they are the panels."""
    return sorted((o for o in study[STAGED].offers if o.staged), key=lambda offer: offer.cost)


def protocol_traces(study: Study, offers: list[ProtocolOffer]) -> list[go.Scatter]:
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
        customdata=[[offer.name] for offer in offers],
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
    scores = [panel.score for panel in panels]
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
        go.Figure([fixed, *protocol_traces(study, _staged(study))]),
        showlegend=True,
        hovermode="closest",
        xaxis={"title": f"Mean {spent} per patient", "rangemode": "tozero"},
        yaxis={"title": f"{METRIC_NAMES[metric]}, held out", "tickformat": ".0%"},
    )
