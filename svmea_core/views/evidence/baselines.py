"""Would a simpler model do as well?"""

from functools import partial

import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, estimate, in_sentence
from svmea_core.evaluation.paired import difference
from svmea_core.evidence.baselines import COMMONEST
from svmea_core.memo import memoised
from svmea_core.study.evidence.today import judged_metric
from svmea_core.study.panels import picked
from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Note, Table, View
from svmea_core.views.intervals import forest
from svmea_core.views.words import points


def baselines_view(study: Study) -> View:
    yield Note("Would a simpler model do as well, given the same folds and the same tests?")
    yield Chart(partial(baselines_chart, study), baselines_sentence(study), "baselines")
    yield Table(baselines_table(study), "baselines")


def baselines_sentence(study: Study) -> str:
    svm, metric = picked(study).validated.held_out, judged_metric(study)
    gaps = {
        name.lower().replace(COMMONEST.lower(), "always naming the commonest class"): difference(
            svm, record, metric
        )
        for name, record in study[BASELINES].records.items()
        # One answer for everyone scores 0% or 100% on these, whatever the patients.
        if name != COMMONEST or metric not in ("sensitivity", "specificity")
    }
    findings = {
        "is worse than": [name for name, gap in gaps.items() if gap.high < 0],
        "is no better than": [name for name, gap in gaps.items() if gap.low <= 0 <= gap.high],
        "beats": [name for name, gap in gaps.items() if gap.low > 0],
    }
    said = [
        f"{verb} {(' or ' if 'no' in verb else ' and ').join(names)}"
        for verb, names in findings.items()
        if names
    ]
    return f"In {in_sentence(metric)}, as far as these patients show, the SVM {'; it '.join(said)}."


def leading_metrics(study: Study) -> list[Metric]:
    return list(dict.fromkeys((judged_metric(study), "sensitivity", "specificity", "auc")))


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
            **{METRIC_NAMES[m]: str(estimate(record, m)) for m in leading_metrics(study)},
        }
        for name, record in records.items()
    )


@memoised
def baselines_chart(study: Study) -> go.Figure:
    metric = judged_metric(study)
    rows = [(n, estimate(each, metric), n == "SVM") for n, each in baseline_records(study).items()]
    return forest(rows, f"{METRIC_NAMES[metric]}, held out", ".1%", rows[0][1].value)
