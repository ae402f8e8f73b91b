"""A study's results as plain values: what `svmea run --json` prints."""

from typing import Any

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate, estimates
from svmea_core.panels.staged.nested import ProtocolOffer, stage_records
from svmea_core.study.evidence.verdict import verdict_on
from svmea_core.study.panels import Panel, all_tests, nearly_as_good, offered_panels, picked
from svmea_core.study.steps.front import FRONT
from svmea_core.study.steps.protocols import STAGED, current_protocol
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.steps.today import TODAY
from svmea_core.study.study import Study
from svmea_core.views.evidence.summary import evidence_summary, verdict_summary
from svmea_core.views.panels.bill import fold_shares
from svmea_core.views.panels.cautions import rarity_notes
from svmea_core.views.panels.performance import scale_notes


def summarise(study: Study) -> dict[str, Any]:
    """Scores are held-out fractions; `search_score` alone is the search's own.

    Any step that has no current result is run first.

    Parameters
    ----------
    study : Study

    Returns
    -------
    dict
        What `svmea run --json` prints, with NaN for an undefined figure.
    """
    study = study.run(FRONT, PROTOTYPES, STAGED, TODAY)
    cohort = study.cohort
    return {
        "rows": len(cohort),
        "target": study.data.choices.target,
        "classes": dict(zip(cohort.classes, cohort.counts.tolist(), strict=True)),
        "positive": cohort.classes[cohort.positive],
        "metric": study.settings.metric,
        "seed": study.settings.seed,
        "cost_unit": cost_unit(study),
        "notices": [
            *study.data.notices,
            *study.tariff.notices,
            *scale_notes(study),
            *rarity_notes(study),
        ],
        "warnings": list(study.data.warnings),
        "panels": [_panel(study, panel) for panel in offered_panels(study)],
        "picked": {"recommended": False} | _panel(study, picked(study)),
        "all_attributes": _panel(study, all_tests(study)),
        "nearly_as_good": cheaper.name if (cheaper := nearly_as_good(study)) else None,
        "prototypes": {"fidelity": study[PROTOTYPES].fidelity.plain("score")},
        "staged": staged_summary(study),
        "evidence": evidence_summary(study),
    }


def _panel(study: Study, panel: Panel) -> dict[str, Any]:
    spec = panel.validated.model.machine.spec
    entry = {
        "name": panel.name,
        "attributes": list(panel.names),
        "orders": [order.item for order in study.tariff.orders(panel.names)],
        "cost": panel.cost / 100,
        **panel.score.plain("score"),
        "metrics": {metric: panel.figure(metric).plain("score") for metric in METRIC_NAMES},
        "C": spec.C,
        "gamma": spec.gamma,
    }
    if panel.flattered:
        entry["own_metrics"] = scores_summary(panel.own.held_out)
    if panel.offer and panel.nested:
        entry["chosen_by"] = fold_shares(study, panel)
    if panel.offer:
        entry |= {"search_score": panel.offer.search_score, "recommended": panel.recommended}
    return entry


def staged_summary(study: Study) -> dict[str, Any]:
    """As plain values. Scores are held out, but for `search_score`."""
    return {
        "new_visits": study.settings.staging.new_visits,
        "protocols": [_protocol(study, offer) for offer in study[STAGED].offers],
    }


def _protocol(study: Study, offer: ProtocolOffer) -> dict[str, Any]:
    score, protocol = estimate(offer.held_out, study.settings.metric), offer.protocol
    entry: dict[str, Any] = {
        "name": offer.name,
        "cost": offer.cost / 100,
        "worst_cost": protocol.worst_cost / 100,
        **score.plain("score"),
        "search_score": offer.search_score,
        "recommended": offer.recommended,
        "stages": [
            {
                "attributes": list(protocol.added_names(index)),
                "price": stage.price / 100,
                "cutoffs": dict(zip(study.cohort.classes, stage.cutoffs.tolist(), strict=True)),
                "share": record.share,
                "accuracy": record.right.value if any(record.called) else None,
            }
            for index, (stage, record) in enumerate(
                zip(protocol.stages, stage_records(offer), strict=True)
            )
        ],
    }
    if offer.recommended or offer is current_protocol(study):
        entry["verdict"] = verdict_summary(verdict_on(study, offer))
    return entry


def scores_summary(held_out: HeldOut) -> dict[str, Any]:
    return {metric: figure.plain("score") for metric, figure in estimates(held_out).items()}


def cost_unit(study: Study) -> str:
    return "money" if study.tariff.is_money else "count"
