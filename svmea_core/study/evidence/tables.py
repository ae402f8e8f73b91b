"""The evidence as tables, shared by the page and the report. None holds a patient's row."""

import numpy as np
import pandas as pd

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, estimate
from svmea_core.evaluation.paired import difference
from svmea_core.evaluation.probabilities import predictive_values
from svmea_core.memo import memoised
from svmea_core.study.evidence.external import External
from svmea_core.study.evidence.subgroups import subgroups
from svmea_core.study.evidence.verdict import (
    judged_metric,
    picked_is_today,
    prevalence,
    todays_panel,
)
from svmea_core.study.panels import picked
from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.cases import CASES, savings
from svmea_core.study.study import Study
from svmea_core.study.wording import points


def _leading_metrics(study: Study) -> list[Metric]:
    return list(dict.fromkeys((judged_metric(study), "sensitivity", "specificity", "auc")))


@memoised
def paired_table(study: Study, name: str, ours: HeldOut) -> pd.DataFrame:
    """Every metric beside today's panel and, with more than two classes, each class's."""
    today, classes = todays_panel(study), study.cohort.classes
    lines = [(title, ours.positive, metric) for metric, title in METRIC_NAMES.items()]
    if len(classes) > 2:
        each_class: tuple[Metric, ...] = ("sensitivity", "specificity")
        lines = [line for line in lines if line[2] not in each_class] + [
            (f"{METRIC_NAMES[metric]} for {title}", label, metric)
            for label, title in enumerate(classes)
            for metric in each_class
        ]
    rows = []
    for title, label, metric in lines:
        pair = ours.about(label), today.validated.held_out.about(label)
        figures = [str(estimate(record, metric)) for record in pair]
        rows.append((title, *figures, points(difference(*pair, metric))))
    return pd.DataFrame(rows, columns=["Held out", name, today.name, "Change in points"])


def operating_figures(study: Study, record: HeldOut) -> dict[str, Estimate]:
    """What the operating point gives at the stated prevalence."""
    share = prevalence(study)
    found, cleared = estimate(record, "sensitivity"), estimate(record, "specificity")
    positive, negative = predictive_values(record, share)
    return {
        "sensitivity": found,
        "specificity": cleared,
        "positive_predictive_value": positive,
        "negative_predictive_value": negative,
        "missed_per_1000": found.complement().times(1000 * share),
        "false_alarms_per_1000": cleared.complement().times(1000 * (1 - share)),
    }


def total_cost(study: Study, cents: float, record: HeldOut) -> float | None:
    """Cents per patient for tests, missed cases and false alarms, once those have prices."""
    point, figures = study.settings.operating_point, operating_figures(study, record)
    if point.aim != "cost" or not study.tariff.is_money:
        return None
    missed, false_alarms = figures["missed_per_1000"], figures["false_alarms_per_1000"]
    return cents + (missed.value * point.missed_case + false_alarms.value * point.false_alarm) / 10


@memoised
def operating_table(study: Study) -> pd.DataFrame:
    titles = [
        *("Sensitivity", "Specificity", "Positive predictive value", "Negative predictive value"),
        *("Missed cases per 1,000 patients", "False alarms per 1,000 patients"),
        "Tests and errors, cost per patient",
    ]
    columns = {}
    for panel in [picked(study)] + [todays_panel(study)] * (not picked_is_today(study)):
        record = panel.validated.held_out
        figures = operating_figures(study, record).items()
        cells = [format(figure, ".0f" if "1000" in key else ".1%") for key, figure in figures]
        total = total_cost(study, panel.cost, record)
        columns[panel.name] = cells if total is None else [*cells, study.tariff.show(total)]
    return pd.DataFrame(columns).assign(**{"Held out": lambda frame: titles[: len(frame)]})[
        ["Held out", *columns]
    ]


def baseline_records(study: Study) -> dict[str, HeldOut]:
    """The SVM first."""
    return {"SVM": picked(study).validated.held_out, **study[BASELINES].records}


@memoised
def baselines_table(study: Study) -> pd.DataFrame:
    records, metric = baseline_records(study), judged_metric(study)
    svm = records["SVM"]
    return pd.DataFrame(
        {
            "Model": name,
            "The SVM's lead in points": points(difference(svm, record, metric)) * (name != "SVM"),
            **{METRIC_NAMES[m]: str(estimate(record, m)) for m in _leading_metrics(study)},
        }
        for name, record in records.items()
    )


@memoised
def subgroups_table(study: Study, column: str) -> pd.DataFrame:
    against = f"Change from {todays_panel(study).name.lower()}, in points"
    table = pd.DataFrame(
        {
            "Group": group.name,
            "Rows": group.rows,
            "Cases": group.cases,
            **{METRIC_NAMES[m]: str(group.figures[m]) for m in _leading_metrics(study)[:-1]},
            against: points(group.against_today),
        }
        for group in subgroups(study, column)
    )
    return table.drop(columns=against) if picked_is_today(study) else table


def external_table(study: Study, external: External) -> pd.DataFrame:
    records = {"The study": picked(study).validated.held_out, "Second table": external.held_out}
    columns = {
        name: [f"{record.ill.mean():.1%}", *(str(estimate(record, m)) for m in METRIC_NAMES)]
        for name, record in records.items()
    }
    return pd.DataFrame({"Figure": ["Prevalence", *METRIC_NAMES.values()], **columns})


def shift_table(study: Study, external: External) -> pd.DataFrame:
    panel = set(picked(study).names)
    return pd.DataFrame(
        {
            "Attribute": each.attribute,
            "In the panel": "yes" * (each.attribute in panel),
            "The study": each.typical[0],
            "Second table": each.typical[1],
            "Shift in standard deviations": round(each.standardised, 2),
            "Missing or unknown": f"{each.missing[0]:.0%} → {each.missing[1]:.0%}",
            "Beyond the study's range": f"{np.nan_to_num(each.out_of_range):.0%}",
        }
        for each in external.shifts
    )


@memoised
def cases_table(study: Study, in_panel: bool) -> pd.DataFrame:
    """The picked panel's tests as candidates to drop, or the other tests as candidates to add."""
    found, metric, show, rows = study[CASES], judged_metric(study), study.tariff.show, []
    for case in (each for each in found.cases if each.in_panel == in_panel):
        saved, swapped = savings(study, case)
        row = {
            "Test": case.name,
            "Folds": f"{case.folds} of {found.folds}",
            "Front": f"{case.panels} of {found.panels}",
        }
        if not in_panel:
            gain = points(case.dropped[metric].times(-1))
            rows.append(row | {"Adding costs": show(saved), "Change in points": gain})
            continue
        row |= {"Dropping saves": show(saved), "Change in points": points(case.dropped[metric])}
        if case.substitute and swapped is not None:
            row |= {
                "Best substitute": case.substitute,
                "Swapping saves": show(swapped),
                "Change if swapped": points(case.substituted[metric]),
            }
        rows.append(row)
    priced = ["Adding costs", "Dropping saves", "Swapping saves"]
    return pd.DataFrame(rows).drop(columns=[] if study.tariff.is_money else priced, errors="ignore")
