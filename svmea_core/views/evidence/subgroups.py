"""For whom does the panel fail?"""

from functools import partial

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.evaluation.metrics import estimate, in_sentence
from svmea_core.memo import memoised
from svmea_core.study.evidence.subgroups import (
    examined_columns,
    own_record,
    subgroup_failures,
    subgroups,
)
from svmea_core.study.evidence.today import judged_metric
from svmea_core.study.evidence.verdict import Candidate, picked_verdict
from svmea_core.study.panels import picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Note, Table, View
from svmea_core.views.evidence.baselines import leading_metrics
from svmea_core.views.intervals import forest
from svmea_core.views.words import metric_title, points


def subgroups_view(study: Study, *columns: str) -> View:
    for column in columns:
        sentence = f"By “{column}”. {subgroups_sentence(study, column)}"
        yield Chart(partial(subgroups_chart, study, column), sentence, "subgroups")
        yield Table(subgroups_table(study, column), "subgroups")
    if columns:
        yield Note(
            "These figures are the picked tests' own, which flatters them if the search chose "
            "them. Each group is tested against everyone else, allowing for the number of groups."
        )


def usual_subgroups_view(study: Study) -> View:
    """By the column that the user chose, and by sex, age and site where there are such."""
    yield from subgroups_view(study, *examined_columns(study))
    if not examined_columns(study):
        yield "No subgroups were examined. Choose a column on the Evidence page to add them."


def failure_sentences(study: Study, candidate: Candidate, *columns: str) -> list[str]:
    """For whom the candidate clearly fails, missed cases first; by default in the usual columns."""
    found = [
        (column, failure)
        for column in columns or examined_columns(study)
        for failure in subgroup_failures(study, candidate, column)
    ]
    found.sort(key=lambda pair: (pair[1].label != study.cohort.positive, pair[1].p_value))
    return [
        f"Where “{column}” is {failure.group}, {candidate.name} recognises {failure.within[0]:,} "
        f"of the {failure.within[1]:,} patients with “{study.cohort.classes[failure.label]}”, "
        f"against {failure.elsewhere[0] / failure.elsewhere[1]:.0%} elsewhere."
        for column, failure in found
    ]


def subgroups_sentence(study: Study, column: str) -> str:
    if failures := failure_sentences(study, picked(study), column):
        return " ".join(failures)
    metric = judged_metric(study)
    known = [each for each in subgroups(study, column) if not np.isnan(each.figures[metric].value)]
    if len(known) < 2:
        return f"“{column}” gives fewer than two groups that can be compared."
    lowest, *_, highest = sorted(known, key=lambda each: each.figures[metric].value)
    return (
        f"The {in_sentence(metric)} runs from {lowest.figures[metric].value:.1%} for "
        f"“{lowest.name}” to {highest.figures[metric].value:.1%} for “{highest.name}”. No group "
        "does clearly worse than the rest, though a small group can hide a failure."
    )


@memoised
def subgroups_table(study: Study, column: str) -> pd.DataFrame:
    verdict = picked_verdict(study)
    against = [f"Change from {verdict.reference}, in points"] if verdict else []
    return pd.DataFrame(
        {
            "Group": group.name,
            "Rows": group.rows,
            "Cases": group.cases,
            **{metric_title(study, m): str(group.figures[m]) for m in leading_metrics(study)[:-1]},
            **dict.fromkeys(against, points(group.against_today)),
        }
        for group in subgroups(study, column)
    )


@memoised
def subgroups_chart(study: Study, column: str) -> go.Figure:
    metric = judged_metric(study)
    everyone = estimate(own_record(picked(study)), metric)
    rows = [(group.name, group.figures[metric], True) for group in subgroups(study, column)]
    title = f"{metric_title(study, metric)}, held out"
    return forest([("Everyone", everyone, False), *rows], title, ".1%", everyone.value)
