"""The evidence as plain values, for `svmea run --json`. Scores are fractions."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from svmea_core.errors import InputError
from svmea_core.evaluation.curves import RISK_THRESHOLDS, net_benefit, precision_recall, roc
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import class_auc, estimate, estimates
from svmea_core.evaluation.paired import difference
from svmea_core.evaluation.probabilities import calibration
from svmea_core.evidence.cases import Case
from svmea_core.evidence.verdict import Verdict
from svmea_core.study.evidence.external import validate_externally
from svmea_core.study.evidence.subgroups import (
    subgroup_column,
    subgroups,
)
from svmea_core.study.evidence.today import judged_metric, todays_practice
from svmea_core.study.evidence.verdict import at_rules_sensitivity, picked_verdict, prevalence
from svmea_core.study.panels import picked
from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.cases import CASES, savings
from svmea_core.study.steps.today import TODAY, todays_tests
from svmea_core.study.study import Step, Study
from svmea_core.views.blocks import Caution, Judgement
from svmea_core.views.evidence.baselines import baselines_sentence
from svmea_core.views.evidence.threshold import operating_figures, outcome_counts, total_cost
from svmea_core.views.evidence.verdict import verdict_view

EVIDENCE_STEPS: tuple[Step[Any], ...] = (TODAY, BASELINES, CASES)


def check_evidence(study: Study) -> None:
    """Refuse a mistyped test or column before any long work is done."""
    todays_tests(study)
    if column := study.settings.evidence.subgroups:
        subgroup_column(study, column)


def evidence_summary(study: Study) -> dict[str, Any]:
    """Everything on the Evidence page. It runs any of EVIDENCE_STEPS that have no result yet.

    Parameters
    ----------
    study : Study
        With a front.

    Returns
    -------
    dict
        The `evidence` of `svmea run --json`, about the picked panel.
    """
    study = study.run(*EVIDENCE_STEPS)
    panel, today, classes = picked(study), todays_practice(study), study.cohort.classes
    record, verdict = panel.validated.held_out, picked_verdict(study)
    labels = range(len(classes)) if len(classes) > 2 else [record.positive]
    matched = at_rules_sensitivity(study, panel)
    total = total_cost(study, panel.cost, record)
    return {
        "panel": panel.name,
        "metric": judged_metric(study),
        "today": {
            "attributes": list(today.tests),
            "rule": today.rule and str(today.rule),
            "cost": today.cost / 100,
            "metrics": _metrics(today.held_out),
        },
        "at_rules_sensitivity": matched and _metrics(matched),
        "verdict": verdict_summary(verdict),
        "sentences": list(_sentences(study)),
        "operating_point": {
            **asdict(study.settings.operating_point),
            "thresholds": dict(
                zip(classes, panel.validated.model.thresholds.tolist(), strict=True)
            ),
            "prevalence": prevalence(study),
            **_figures(operating_figures(study, record)),
            **outcome_counts(record),
            "total_cost": None if total is None else total / 100,
        },
        "classes": {classes[label]: _one_class(record.about(label)) for label in labels},
        "baselines": [
            {
                "name": name,
                "metrics": _metrics(other),
                "svm_lead": difference(record, other, judged_metric(study)).plain(),
            }
            for name, other in study[BASELINES].records.items()
        ],
        "tests": [_case(study, case) for case in study[CASES].cases],
        "subgroups": _subgroups(study),
        "external": _external(study),
    }


def _sentences(study: Study) -> Iterator[str]:
    for block in verdict_view(study, picked(study)):
        match block:
            case Judgement(_, headline, detail):
                yield from (headline, detail)
            case Caution(text):
                yield text
            case list():
                yield from block
    yield baselines_sentence(study)


def _figures(figures: dict[Any, Estimate]) -> dict[str, Any]:
    return {name: figure.plain() for name, figure in figures.items()}


def _metrics(record: HeldOut) -> dict[str, Any]:
    return _figures(estimates(record))


def verdict_summary(verdict: Verdict | None) -> dict[str, Any] | None:
    if verdict is None:
        return None
    needed, price, compared = (
        verdict.test.patients_needed,
        verdict.price_per_extra_case,
        verdict.compared,
    )
    return {
        "advice": verdict.advice,
        "outcome": verdict.outcome,
        "margin": verdict.margin,
        "difference": verdict.test.difference.plain(),
        "patients": verdict.test.patients,
        "patients_needed": needed and needed[0],
        "patients_needed_range": needed and list(needed),
        "patients_not_compared": compared.everyone - compared.patients,
        "missed_required_sensitivity": verdict.missed_requirement,
        "price_per_extra_case": price and price / 100,
        "saving_per_patient": verdict.saving / 100,
        "patients_per_year": verdict.terms.patients_per_year,
        "saving_per_year": verdict.yearly_saving / 100,
        "prevalence": verdict.terms.prevalence,
        "extra_missed_per_1000": verdict.extra_missed.plain(),
        "extra_false_alarms_per_1000": verdict.extra_false_alarms.plain(),
    }


def _calibration(record: HeldOut) -> dict[str, Any]:
    fit = calibration(record)
    return {
        **_figures({"slope": fit.slope, "intercept": fit.intercept, "brier": fit.brier}),
        "bins": [
            {"rows": each.rows, "predicted": each.predicted, "observed": each.observed.plain()}
            for each in fit.bins
        ],
    }


def _one_class(record: HeldOut) -> dict[str, Any]:
    """The record's positive class against the rest."""
    false_alarms, found = roc(record, record.positive)
    recall, precision, average_precision = precision_recall(record)
    model, everyone = net_benefit(record)
    return {
        "sensitivity": estimate(record, "sensitivity").plain(),
        "specificity": estimate(record, "specificity").plain(),
        "auc": class_auc(record).plain(),
        "average_precision": average_precision,
        "calibration": _calibration(record),
        "roc": {"false_alarm_rate": false_alarms.tolist(), "sensitivity": found.tolist()},
        "precision_recall": {"recall": recall.tolist(), "precision": precision.tolist()},
        "decision_curve": {
            "threshold": RISK_THRESHOLDS.tolist(),
            "net_benefit": model.tolist(),
            "treat_all": everyone.tolist(),
        },
    }


def _case(study: Study, case: Case) -> dict[str, Any]:
    (saved, swapped), metric, found = savings(study, case), judged_metric(study), study[CASES]
    entry: dict[str, Any] = {
        "name": case.name,
        "in_panel": case.in_panel,
        "share_of_folds": case.folds / found.folds,
        "share_of_front": case.panels / found.panels,
        "saving_without": saved / 100,
        "change_without": case.dropped[metric].plain(),
        "substitute": None,
    }
    if swapped is not None:
        change = case.substituted[metric].plain()
        entry["substitute"] = {"name": case.substitute, "saving": swapped / 100, "change": change}
    return entry


def _subgroups(study: Study) -> dict[str, Any] | None:
    if not (column := study.settings.evidence.subgroups):
        return None
    groups = [
        {
            "name": group.name,
            "rows": group.rows,
            "cases": group.cases,
            "metrics": _figures(group.figures),
            "difference": group.against_today.plain(),
        }
        for group in subgroups(study, column)
    ]
    return {"column": subgroup_column(study, column), "groups": groups}


def _external(study: Study) -> dict[str, Any] | None:
    try:
        external = validate_externally(study)
    except InputError as refusal:
        return {"notices": [str(refusal)]}
    if external is None:
        return None
    return {
        "table": external.name,
        "rows": external.held_out.n_rows,
        "rows_in_both": list(external.rows_in_both),
        "notices": [*external.reading, *external.notices],
        "metrics": _metrics(external.held_out),
        "calibration": _calibration(external.held_out),
        "verdict": verdict_summary(external.verdict),
        "shifts": [asdict(each) for each in external.shifts],
    }
