"""A study's results as plain values: what the commands print with `--json`."""

from typing import Any

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import estimate, estimates
from svmea_core.panels.staged.nested import ProtocolOffer, stage_records
from svmea_core.study import comparison_wording
from svmea_core.study.evidence.summary import evidence_summary
from svmea_core.study.panels import Panel, all_tests, offered_panels
from svmea_core.study.steps import comparison
from svmea_core.study.steps.front import FRONT
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.study.wording import scale_notes


def summarise(study: Study) -> dict[str, Any]:
    """Scores are held-out fractions; `search_score` alone is the search's own.

    Any step that has no current result is run first.
    """
    study = study.run(FRONT, PROTOTYPES, STAGED)
    cohort = study.cohort
    return {
        "rows": len(cohort),
        "target": study.data.choices.target,
        "classes": dict(zip(cohort.classes, cohort.counts.tolist(), strict=True)),
        "positive": cohort.classes[cohort.positive],
        "metric": study.settings.metric,
        "seed": study.settings.seed,
        "cost_unit": _cost_unit(study),
        "notices": [*study.data.notices, *scale_notes(study)],
        "warnings": list(study.data.warnings),
        "panels": [_panel(study, panel) for panel in offered_panels(study)],
        "all_attributes": _panel(study, all_tests(study)),
        "prototypes": {"fidelity": study[PROTOTYPES].fidelity.plain("score")},
        "staged": staged_summary(study),
        "evidence": evidence_summary(study),
    }


def _panel(study: Study, panel: Panel) -> dict[str, Any]:
    held_out, spec = panel.validated.held_out, panel.validated.model.machine.spec
    entry = {
        "name": panel.name,
        "attributes": list(panel.names),
        "cost": panel.cost / 100,
        **estimate(held_out, study.settings.metric).plain("score"),
        "metrics": _metrics(held_out),
        "C": spec.C,
        "gamma": spec.gamma,
    }
    if panel.offer:
        entry |= {"search_score": panel.offer.search_score, "recommended": panel.recommended}
    return entry


def staged_summary(study: Study) -> dict[str, Any]:
    """As plain values. Scores, mean costs and shares are held out, but for `search_score`."""
    return {
        "new_visits": study.settings.staging.new_visits,
        "protocols": [_protocol(study, offer) for offer in study[STAGED].offers],
    }


def _protocol(study: Study, offer: ProtocolOffer) -> dict[str, Any]:
    score, protocol = estimate(offer.held_out, study.settings.metric), offer.protocol
    return {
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
                "accuracy": record.right.value if record.share else None,
            }
            for index, (stage, record) in enumerate(
                zip(protocol.stages, stage_records(offer), strict=True)
            )
        ],
    }


def comparison_summary(study: Study) -> dict[str, Any]:
    """What `svmea compare --json` prints. Scores are held-out fractions."""
    return {
        "metric": comparison.compared_metric(study),
        "seed": study.settings.seed,
        "cost_unit": _cost_unit(study),
        "notices": [*study.data.notices, *comparison_wording.comparison_notes(study)],
        "methods": [
            {
                "key": entry.key,
                "name": entry.name,
                "when": entry.when,
                **entry.score.plain("score"),
                "over_default": None
                if entry.key == comparison.DEFAULT
                else entry.lead.plain("score"),
                "metrics": _metrics(entry.trial.held_out),
                "attributes": list(entry.trial.attributes),
                "cost": entry.cost / 100,
                "fold_costs": [cost / 100 for cost in entry.fold_costs],
                "seconds": entry.trial.seconds,
            }
            for entry in comparison.entries(study)
        ],
    }


def _metrics(held_out: HeldOut) -> dict[str, Any]:
    return {metric: figure.plain("score") for metric, figure in estimates(held_out).items()}


def _cost_unit(study: Study) -> str:
    return "money" if study.tariff.is_money else "count"
