"""Which views the report holds, and in which order. A section with no blocks is left out."""

from collections.abc import Callable
from dataclasses import replace

lazy import plotly.graph_objects as go

from svmea_core.study.panels import picked
from svmea_core.study.steps.protocols import current_protocol
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.views.blocks import Html, View
from svmea_core.views.data.cohort import cohort_view
from svmea_core.views.data.exclusions import exclusions_view
from svmea_core.views.evidence.baselines import baselines_view
from svmea_core.views.evidence.each_test import each_test_view
from svmea_core.views.evidence.probabilities import probabilities_view
from svmea_core.views.evidence.second_table import second_table_view
from svmea_core.views.evidence.subgroups import usual_subgroups_view
from svmea_core.views.evidence.threshold import threshold_view
from svmea_core.views.evidence.verdict import decision_view, differences_view
from svmea_core.views.explanation.card import card_view, stage_cards_view
from svmea_core.views.explanation.importance import importance_view
from svmea_core.views.explanation.prototypes import fidelity_view, prototypes_view
from svmea_core.views.explanation.thresholds import SHOWN_AT_FIRST, parting, thresholds_view
from svmea_core.views.methods.comparison import comparison_view
from svmea_core.views.methods.limits import limits_view
from svmea_core.views.methods.procedure import procedure_view
from svmea_core.views.methods.provenance import provenance_view
from svmea_core.views.methods.tripod import tripod_view
from svmea_core.views.panels.every_panel import every_panel_view
from svmea_core.views.panels.front import front_block, trade_sentence
from svmea_core.views.panels.performance import performance_view
from svmea_core.views.panels.protocol_card import card_html
from svmea_core.views.panels.protocols import staging_view

FRONT_HEIGHT = 300


def _committee(study: Study) -> View:
    yield from decision_view(study)
    front = front_block(study, trade_sentence(study))
    yield replace(front, draw=lambda: go.Figure(front.draw()).update_layout(height=FRONT_HEIGHT))


def _prototypes(study: Study) -> View:
    yield from prototypes_view(study)
    yield from fidelity_view(study)
    first, second = pair = study[PROTOTYPES].pair
    if first != second:
        yield from thresholds_view(study, pair, parting(study, pair)[:SHOWN_AT_FIRST])
        yield from importance_view(study)


def _stages(study: Study) -> View:
    yield from staging_view(study)
    if (offer := current_protocol(study)).staged:
        yield Html(card_html(study, offer))
        yield from stage_cards_view(study)


SECTIONS: dict[str, Callable[[Study], View]] = {
    "For the committee": _committee,
    "Cohort": cohort_view,
    "Exclusions": exclusions_view,
    "Performance": performance_view,
    "Against today's practice": lambda study: differences_view(study, picked(study)),
    "Threshold": threshold_view,
    "Calibration": probabilities_view,
    "Baselines": baselines_view,
    "Other methods": comparison_view,
    "Every panel": every_panel_view,
    "The tests": each_test_view,
    "The card": card_view,
    "Prototypes": _prototypes,
    "Subgroups": usual_subgroups_view,
    "External validation": second_table_view,
    "Testing in stages": _stages,
    "Methods": procedure_view,
    "Reproducing it": provenance_view,
    "Limits": limits_view,
    "TRIPOD+AI": tripod_view,
}
