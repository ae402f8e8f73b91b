"""For whom does the panel fail?"""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from svmea_core.data.names import listed
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate, in_sentence
from svmea_core.memo import memoised
from svmea_core.study.evidence.subgroups import subgroup_column, subgroups, usual_columns
from svmea_core.study.evidence.verdict import judged_metric, picked_is_today, todays_panel
from svmea_core.study.panels import picked
from svmea_core.study.study import Study
from svmea_core.views import go
from svmea_core.views.blocks import Chart, Note, Table, View
from svmea_core.views.evidence.baselines import leading_metrics
from svmea_core.views.intervals import forest
from svmea_core.views.words import points


def subgroups_view(study: Study, *columns: str) -> View:
    for column in columns:
        sentence = f"By “{column}”. {subgroups_sentence(study, column)}"
        yield Chart(partial(subgroups_chart, study, column), sentence, "subgroups")
        yield Table(subgroups_table(study, column), "subgroups")
    if columns:
        yield Note("Among many groups, one can look poor by chance. Treat a gap as a lead.")


def stated_columns(study: Study) -> list[str]:
    """The column that the user chose, if any."""
    stated = study.settings.evidence.subgroups
    return [subgroup_column(study, stated)] if stated else []


def usual_subgroups_view(study: Study) -> View:
    """By the column that the user chose, and by sex, age and site where there are such."""
    columns = dict.fromkeys([*stated_columns(study), *usual_columns(study)[:3]])
    yield from subgroups_view(study, *columns)
    if not columns:
        yield "No subgroups were examined. Choose a column on the Evidence page to add them."


def subgroups_sentence(study: Study, column: str) -> str:
    metric = judged_metric(study)
    known = [each for each in subgroups(study, column) if not np.isnan(each.figures[metric].value)]
    if len(known) < 2:
        return f"“{column}” gives fewer than two groups that can be compared."
    lowest, *_, highest = sorted(known, key=lambda each: each.figures[metric].value)
    low, high = lowest.figures[metric], highest.figures[metric]
    # A low figure from a handful of patients must not hide a firm gap between larger groups.
    floor = max(each.figures[metric].low for each in known)
    behind = [each.name for each in known if each.figures[metric].high < floor]
    reading = (
        f"It is clearly lower for {listed(behind)} than for the best group."
        if behind
        else "The intervals overlap, so the gap may be chance."
    )
    return (
        f"The {in_sentence(metric)} runs from {low.value:.1%} for “{lowest.name}” to "
        f"{high.value:.1%} for “{highest.name}”. {reading}"
    )


@memoised
def subgroups_table(study: Study, column: str) -> pd.DataFrame:
    against = f"Change from {todays_panel(study).name.lower()}, in points"
    table = pd.DataFrame(
        {
            "Group": group.name,
            "Rows": group.rows,
            "Cases": group.cases,
            **{METRIC_NAMES[m]: str(group.figures[m]) for m in leading_metrics(study)[:-1]},
            against: points(group.against_today),
        }
        for group in subgroups(study, column)
    )
    return table.drop(columns=against) if picked_is_today(study) else table


@memoised
def subgroups_chart(study: Study, column: str) -> go.Figure:
    metric = judged_metric(study)
    everyone = estimate(picked(study).validated.held_out, metric)
    rows = [(group.name, group.figures[metric], True) for group in subgroups(study, column)]
    title = f"{METRIC_NAMES[metric]}, held out"
    return forest([("Everyone", everyone, False), *rows], title, ".1%", everyone.value)
